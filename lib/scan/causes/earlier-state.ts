/**
 * A refresh also reads data sources again, and the state keeps only their newest answers. Giving those to earlier
 * code would make it seem to have always asked for today's value, and an input that moved would look like a hidden
 * change. So earlier code is evaluated without the answers that may have been different then.
 */
import { isDeepStrictEqual } from "node:util";
import { COMPUTED_DATA_SOURCES, moduleOf } from "../../clouds";
import type { Configuration, DeclaredBody, Evaluation, ValuePath } from "../../code/hcl/types";
import type { State, StateInstance } from "../../terraform/state";

export function stateFor(earlier: Configuration, now: Configuration, state: State): State {
  let changed: Set<string> | undefined;
  const wasTheSame = ({ mode, type, name }: StateInstance): boolean => {
    if (mode === "managed" || moduleOf(type)?.dataSources?.constant?.test(type)) return true;
    // A policy document is computed from its own block.
    return COMPUTED_DATA_SOURCES.includes(type) && !(changed ??= changedDocuments(earlier, now)).has(name);
  };
  return { ...state, instances: new Map([...state.instances].filter(([, instance]) => wasTheSame(instance))) };
}

/** A policy document's block may read the same while a variable or local that it uses has changed. */
export function withoutReworded(state: State, earlier: Evaluation, now: Evaluation): State {
  const isReworded = ({ mode, type, address }: StateInstance): boolean => {
    if (mode === "managed" || !COMPUTED_DATA_SOURCES.includes(type)) return false;
    const [was, is] = [earlier, now].map((evaluation) => evaluation.dataSource?.(address));
    return !isDeepStrictEqual(was && knownParts(was), is && knownParts(is));
  };
  return { ...state, instances: new Map([...state.instances].filter(([, instance]) => !isReworded(instance))) };
}

function knownParts(body: DeclaredBody, path: ValuePath = []): unknown {
  const declared = body.get(path);
  if (declared.status !== "unknown") return declared;
  return body.keys(path).keys.map((key) => [key, knownParts(body, [...path, key])]);
}

function changedDocuments(earlier: Configuration, now: Configuration): Set<string> {
  const [before, after] = [documentsIn(earlier), documentsIn(now)];
  return new Set([...after].filter(([name, text]) => before.get(name) !== text).map(([name]) => name));
}

/** The text of the policy documents of each name, without spacing. */
function documentsIn({ sources }: Configuration): Map<string, string> {
  const documents = new Map<string, string>();
  for (const { file, blocks } of sources.files) {
    for (const { name, labels, start, end } of blocks) {
      if (name !== "data" || !COMPUTED_DATA_SOURCES.includes(labels[0]!)) continue;
      documents.set(labels[1]!, (documents.get(labels[1]!) ?? "") + file.text.slice(start, end).replace(/\s+/g, ""));
    }
  }
  return documents;
}
