import { posix } from "node:path";
import { UserError } from "../../base/user-error";
import { readUtf8 } from "../../git/source-tree";
import type { AuditContext } from "../audit-context";
import { matches, unknown } from "../symbolic";
import { parseYaml, Yaml } from "../yaml";
import { chooseRule, expandVariables, type Variables } from "./conditions";

export interface Loader {
  audit: AuditContext;
  /** Every YAML file in the repository. */
  files: string[];
  parsed: Map<string, Yaml[]>;
}

export interface Config {
  /** All files merged. */
  top: Yaml;
  /** Some include could not be followed. */
  incomplete: boolean;
}

const MAX_INCLUDES = 150;
const MAX_DEPTH = 11;

/** Later maps are merged into earlier ones key by key; anything else replaces. */
function merge(base: Yaml, over: Yaml): Yaml {
  if (!base.isMap || !over.isMap) return over;
  return new Yaml(
    over.place,
    new Map([...base.entries, ...over.entries.map(([key, value]) => [key, merge(base.get(key), value)] as const)]),
  );
}

export function loadConfig(includes: Yaml, variables: Variables, { audit, files, parsed }: Loader): Config {
  const seen = new Set<string>();
  let incomplete = false;
  const giveUp = (entry: Yaml, why: string) => {
    incomplete = true;
    audit.skip(entry.place, `${why}, so its jobs are not checked.`);
  };

  function include(list: Yaml): Yaml {
    let merged = new Yaml(list.place, new Map());
    for (const entry of list.items) {
      if (entry.has("rules") && !chooseRule(entry.get("rules"), variables)) continue;
      const local = entry.get("local").or(entry).text;
      if (local === undefined || /^https?:/.test(local)) {
        const kind = entry.entries.find(([key]) => /^(project|template|component|artifact)$/.test(key));
        giveUp(
          entry,
          `The include of ${kind ? `${kind[0]} ${kind[1].text}` : "a remote file"} is outside this repository`,
        );
        continue;
      }
      const path = posix.normalize(expandVariables(local, variables)).replace(/^\//, "");
      const found = path.includes("*")
        ? files.filter(
            (file) => matches(path, file) && (path.includes("**") || file.split("/").length === path.split("/").length),
          )
        : [path];
      for (const file of found) merged = merge(merged, read(file, entry));
    }
    return merged;
  }

  function read(file: string, entry: Yaml): Yaml {
    const empty = new Yaml(entry.place, new Map());
    const key = `${file} ${JSON.stringify(entry.get("inputs"))}`;
    if (seen.has(key)) return empty;
    if (seen.add(key).size > MAX_INCLUDES)
      throw tooMuch(entry, `There are more than the limit of ${MAX_INCLUDES} includes`);
    const text = parsed.has(file) ? "" : readUtf8(audit.tree, file);
    if (text === undefined) return (giveUp(entry, `The included file ${file} is not in the repository`), empty);
    if (!parsed.has(file)) parsed.set(file, parseYaml(file, text));
    const [first = empty, second] = parsed.get(file)!;
    const body =
      second && first.has("spec") ? withInputs(second, first.get("spec").get("inputs"), entry.get("inputs")) : first;
    return body.isMap ? merge(include(body.get("include")), body) : empty;
  }

  return { top: include(includes), incomplete };
}

function withInputs(body: Yaml, declared: Yaml, given: Yaml): Yaml {
  const input = (name: string) => given.get(name).or(declared.get(name).get("default"));
  const pattern = /\$\[\[\s*inputs\.([\w-]+)[^\]]*\]\]/g;
  const fill = (text: string) =>
    text.replace(pattern, (_, name: string) => input(name).text ?? unknown(`inputs.${name}`));
  function visit(node: Yaml): Yaml {
    if (node.isMap) return new Yaml(node.place, new Map(node.entries.map(([key, child]) => [fill(key), visit(child)])));
    if (node.text === undefined) return node.map(visit);
    const [whole] = node.text.matchAll(pattern);
    const value = whole?.[0] === node.text ? input(whole[1]!).value : undefined;
    return new Yaml(node.place, value ?? fill(node.text), node.extra);
  }
  return visit(body);
}

/** A job with `extends` and `!reference` resolved. It is not `complete` when either names something unknown. */
export function resolveJob(name: string, top: Yaml, audit: AuditContext): { job: Yaml; complete: boolean } {
  let complete = true;

  function extended(key: string, depth: number): Yaml {
    const own = top.get(key);
    audit.spend(10);
    if (depth > MAX_DEPTH) throw tooMuch(own, `extends is circular, or deeper than the limit of ${MAX_DEPTH}`);
    if (!own.exists) complete = false;
    const parents = own.get("extends").texts.map((parent) => extended(parent, depth + 1));
    return [...parents.filter((parent) => parent.isMap), own].reduce(merge);
  }

  function dereferenced(node: Yaml, depth: number): Yaml {
    audit.spend(0.1);
    if (node.extra.tag !== "!reference") return node.map((child) => dereferenced(child, depth));
    if (depth > MAX_DEPTH) throw tooMuch(node, `!reference is circular, or deeper than the limit of ${MAX_DEPTH}`);
    const [first = "", ...path] = node.texts;
    return dereferenced(
      path.reduce((parent, key) => parent.get(key), extended(first, 0)),
      depth + 1,
    );
  }

  const job = dereferenced(extended(name, 0), 0);
  return { job, complete };
}

function tooMuch({ place }: Yaml, problem: string): UserError {
  return new UserError(`${place.file}:${place.line}: ${problem}. Simplify it.`, "limit");
}
