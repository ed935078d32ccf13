/** A YAML file whose every complaint names a line. */
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from "yaml";
import type { z } from "zod";
import { messageOf, UserError } from "../../base/user-error";

export type YamlPath = PropertyKey[];

const MAX_BYTES = 5 * 1024 * 1024;
const MAX_ALIASES = 5000;

export class YamlFile {
  readonly data: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    private readonly name: string,
    text: string,
  ) {
    if (text.length > MAX_BYTES) throw new UserError(`${name} is larger than the limit of 5 MB. Split it.`, "limit");
    this.document = parseDocument(text, { lineCounter: this.lines, merge: true, prettyErrors: false });
    const [error] = this.document.errors;
    if (error) throw this.at(error.pos[0], `This is not valid YAML: ${error.code.toLowerCase().replaceAll("_", " ")}.`);
    const anchors = new Set<string | undefined>();
    visit(this.document, {
      Node: (_, node) => {
        if (isAlias(node) && !anchors.has(node.source))
          throw this.at(node.range![0], "This alias names no earlier anchor. Define it first, or quote the value.");
        anchors.add(node.anchor);
      },
    });
    try {
      this.data = this.document.toJS({ maxAliasCount: MAX_ALIASES });
    } catch (cause) {
      throw new UserError(`${name}: ${messageOf(cause)}.`, "limit", { cause });
    }
  }

  /** At the line of `path`, or of as much of it as is written. */
  error(path: YamlPath, problem: string): UserError {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(this.document);
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
      const place = pair?.key ?? (isSeq(node) ? node.items[step as number] : undefined);
      if (!isNode(place)) break;
      offset = place.range?.[0] ?? offset;
      node = pair ? pair.value : place;
    }
    return this.at(offset, problem);
  }

  /** Also refuses a key that the schema would drop, which is usually a typing mistake. */
  parse<Schema extends z.ZodType>(schema: Schema, value: unknown, path: YamlPath): z.output<Schema> {
    const result = schema.safeParse(value, { error: explain });
    if (!result.success) {
      const issue = result.error.issues[0]!;
      const name = issue.path.findLast((step) => typeof step === "string");
      throw this.error([...path, ...issue.path], `${name ? `${name}: ` : ""}${issue.message.replace(/\.?$/, ".")}`);
    }
    const stray = droppedKey(value, result.data);
    if (stray) throw this.error([...path, ...stray], `There is no setting named ${String(stray.at(-1))} here.`);
    return result.data;
  }

  private at(offset: number, problem: string): UserError {
    return new UserError(`${this.name}:${this.lines.linePos(offset).line || 1}: ${problem}`);
  }
}

/** Undefined leaves the schema's own message. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "Required";
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === null) return "This has no value. Give it one, or remove the line";
  if (issue.expected === "array") return "Expected a list, such as [a, b]";
  return issue.expected === "string" && !Array.isArray(issue.input)
    ? "Expected text. Put the value in quotes"
    : undefined;
}

function droppedKey(given: unknown, kept: unknown): YamlPath | undefined {
  if (!given || !kept || typeof given !== "object" || typeof kept !== "object") return undefined;
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined) continue;
    const inner = key in kept ? droppedKey(value, Reflect.get(kept, key)) : [];
    if (inner) return [Array.isArray(given) ? Number(key) : key, ...inner];
  }
  return undefined;
}
