import { isAlias, isMap, isScalar, isSeq, LineCounter, parseAllDocuments, type Node } from "yaml";
import { UserError } from "../base/user-error";
import type { Place } from "./types";

const MAX_BYTES = 1024 * 1024;
const MAX_NODES = 500_000;
const MAX_DEPTH = 64;

/** A YAML value that remembers its line. Asking for what is not there gives an empty one, so lookups can be chained. */
export class Yaml {
  constructor(
    /** A map's value stands at its key. */
    readonly place: Place,
    /** A scalar keeps its spelling: version 1.10 is not 1.1. */
    readonly value?: string | Yaml[] | Map<string, Yaml>,
    readonly extra: { tag?: string; firstLine?: number; lastLine?: number } = {},
  ) {}

  get exists(): boolean {
    return this.value !== undefined;
  }

  get text(): string | undefined {
    return typeof this.value === "string" ? this.value : undefined;
  }

  get isMap(): boolean {
    return this.value instanceof Map;
  }

  /** A lone value counts as a list of one. */
  get items(): Yaml[] {
    return Array.isArray(this.value) ? this.value : this.exists ? [this] : [];
  }

  get texts(): string[] {
    return this.items.flatMap((item) => item.text ?? []);
  }

  get entries(): [string, Yaml][] {
    return this.value instanceof Map ? [...this.value] : [];
  }

  get(key: string): Yaml {
    return (this.value instanceof Map && this.value.get(key)) || new Yaml(this.place);
  }

  has(key: string): boolean {
    return this.value instanceof Map && this.value.has(key);
  }

  or(other: Yaml): Yaml {
    return this.exists ? this : other;
  }

  /** The place of a line of this scalar's text, counted from 0. */
  placeOfLine(index: number): Place {
    const { firstLine = this.place.line, lastLine = firstLine } = this.extra;
    return { file: this.place.file, line: Math.min(firstLine + index, lastLine) };
  }

  /** With every child replaced. */
  map(change: (child: Yaml) => Yaml): Yaml {
    if (Array.isArray(this.value)) return new Yaml(this.place, this.value.map(change), this.extra);
    if (!this.isMap) return this;
    return new Yaml(this.place, new Map(this.entries.map(([key, child]) => [key, change(child)])), this.extra);
  }

  toJSON(): unknown {
    return this.value instanceof Map ? Object.fromEntries(this.value) : (this.value ?? null);
  }
}

/** The file's documents, with aliases and merge keys resolved. Errors name the line and never quote the text. */
export function parseYaml(file: string, raw: string, { uniqueKeys = false } = {}): Yaml[] {
  const refuse = (line: number, problem: string, code?: "limit") => new UserError(`${file}:${line}: ${problem}`, code);
  if (Buffer.byteLength(raw) > MAX_BYTES)
    throw refuse(1, "The file is larger than the limit of 1 MB. Split it.", "limit");
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line || 1;
  const tooDeep = (line: number) =>
    refuse(line, `YAML is nested deeper than the limit of ${MAX_DEPTH}. Flatten it.`, "limit");
  const anchors = new Map<string, { yaml: Yaml; size: number; height: number }>();
  let [nodes, deepest] = [0, 0];

  function convert(node: unknown, depth: number, keyPlace?: Place): Yaml {
    const { range, anchor, tag } = (node ?? {}) as Partial<Node>;
    const place = keyPlace ?? { file, line: lineAt(range?.[0]) };
    const target = isAlias(node) ? anchors.get(node.source) : undefined;
    if (isAlias(node) && !target)
      throw refuse(place.line, "Invalid YAML: this alias names no earlier anchor. Define it first.");
    const [nodesBefore, deepestBefore] = [nodes, deepest];
    nodes += target?.size ?? 1;
    deepest = depth + (target?.height ?? 0);
    if (deepest > MAX_DEPTH) throw tooDeep(place.line);
    if (nodes > MAX_NODES) {
      throw refuse(place.line, "Aliases expand to more than the limit of 500,000 values. Use fewer.", "limit");
    }
    let yaml = new Yaml(place, target?.yaml.value, target?.yaml.extra);
    if (isSeq(node))
      yaml = new Yaml(
        place,
        node.items.map((item) => convert(item, depth + 1)),
        { tag },
      );
    else if (isMap(node)) yaml = new Yaml(place, convertPairs(node.items, depth));
    else if (isScalar(node) && node.value !== null) {
      const firstLine = lineAt(range?.[0]) + Number(node.type?.startsWith("BLOCK"));
      const text = typeof node.value === "number" ? node.source : String(node.value);
      yaml = new Yaml(place, text, { firstLine, lastLine: Math.max(firstLine, lineAt(range![1] - 1)) });
    }
    if (anchor) anchors.set(anchor, { yaml, size: nodes - nodesBefore, height: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return yaml;
  }

  function convertPairs(pairs: { key: unknown; value: unknown }[], depth: number): Map<string, Yaml> {
    const [own, merged] = [new Map<string, Yaml>(), new Map<string, Yaml>()];
    for (const pair of pairs) {
      const { text: key = "", place } = convert(pair.key, depth + 1);
      const value = convert(pair.value, depth + 1, place);
      if (uniqueKeys && own.has(key)) throw refuse(place.line, "Invalid YAML: this key is repeated. Remove one.");
      if (key !== "<<") own.set(key, value);
      else for (const source of value.items.toReversed()) for (const entry of source.entries) merged.set(...entry);
    }
    return new Map([...merged, ...own]);
  }

  const text = raw.replace(/\r\n?/g, "\n");
  try {
    return parseAllDocuments(text, { lineCounter, prettyErrors: false, uniqueKeys: false }).map((document) => {
      const [error] = document.errors;
      if (error?.code === "RESOURCE_EXHAUSTION") throw tooDeep(lineAt(error.pos[0]));
      if (error)
        throw refuse(
          lineAt(error.pos[0]),
          `Invalid YAML: ${error.message.split(/: |"/)[0]!.trim()}. Correct this line.`,
        );
      return convert(document.contents, 0);
    });
  } catch (error) {
    throw error instanceof RangeError ? tooDeep(1) : error;
  }
}
