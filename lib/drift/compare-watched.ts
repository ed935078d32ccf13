/** Holds a value that the code leaves to the cloud, such as a function's code hash, to what Terraform last wrote. */
import { hash } from "node:crypto";
import type { DeclaredResource } from "../code/hcl/types";
import type { SourceTree } from "../git/source-tree";
import { type Attributes, text } from "./attributes";
import type { FieldComparison, Subject } from "./compare";
import type { Difference } from "./difference";
import type { Watched, WatchContext } from "./field";
import { canonical, RULES } from "./rules";

/** What a scan took the value to be. It holds for as long as `inputs`, a hash of the state's, stay the same. */
export interface Remembered {
  inputs: string;
  value: string;
}

export interface Watch extends Omit<WatchContext, "declared" | "state"> {
  watched: Watched;
  remembered?: Remembered;
}

/**
 * A refresh overwrites the stored value, so the state can show a change but never rule one out. Without other evidence
 * the field is left out of `compared`.
 */
export function withWatched(outcome: FieldComparison, subject: Subject, watch?: Watch): FieldComparison {
  if (!watch) return outcome;
  const { watched, remembered } = watch;
  const { name } = watched;
  const { state } = subject;
  const { valueIn = (attributes: Attributes) => text(attributes[name]) } = watched;
  const [stored, live] = [valueIn(state), valueIn(subject.live)];
  const declared = typeof subject.declared === "string" ? undefined : subject.declared;
  if (!stored || !live || outcome.differences.some(({ field }) => field === name)) return outcome;

  const inputs = hash("sha1", canonical(watched.inputs.map((input) => state[input] ?? null)), "base64url").slice(0, 10);
  const context = { ...watch, state, declared };
  const set = declared?.get([name]);
  const stated = set?.status === "known" ? text(set.value) : watched.statedValue(context);
  const known = stated ?? (remembered?.inputs === inputs ? remembered.value : undefined);
  const inFile = known === undefined ? watched.valueOfFile(context) : undefined;
  const expected = known ?? (inFile && (inFile === live || stored === live) ? inFile : stored);
  const isIgnored = declared !== undefined && watched.isIgnored(declared);
  // A refresh may have moved an input too, and then the state does not show what Terraform wrote.
  const isApplied = !declared || watched.inputs.every((input) => isAsDeclared(declared, input, subject));
  const isFromFile = known === undefined && expected !== stored;
  const isDisputed = isFromFile && expected !== live;
  const next = isApplied && !isIgnored && !isDisputed ? { inputs, value: expected } : remembered;
  const others = { ...outcome, remembered: next, compared: outcome.compared.filter((field) => field !== name) };

  const isKnown = known !== undefined || inFile !== undefined;
  const compared = [...others.compared, name];
  if (expected === live) return isKnown && !isIgnored ? { ...others, compared } : others;
  const cause = stored !== live ? "cloud" : isFromFile || set?.status === "known" ? "undetermined" : "masked";
  const difference: Difference = { field: name, declared: expected, state: stored, live, cause };
  if (watched.isSensitive) difference.sensitive = true;
  if (declared) {
    const line = [name, ...watched.inputs].find((input) => declared.get([input]).status !== "unset") ?? name;
    difference.trace = () => declared.trace([line]);
  }
  if (isIgnored) return { ...others, ignored: [...outcome.ignored, difference] };

  const asksForState = (earlier: DeclaredResource, { tree }: { tree: SourceTree }): boolean | undefined => {
    const then = earlier.get([name]);
    if (!isFromFile) return then.status === "known" ? then.value === live : undefined;
    const value = watched.valueOfFile({ ...context, tree, declared: earlier });
    return value === undefined ? undefined : value === live;
  };
  const disputes = cause === "undetermined" ? [{ difference, asksForState, onlyIfMasked: isFromFile }] : [];
  const differences = [...outcome.differences, difference];
  return { ...others, compared, differences, disputes: [...outcome.disputes, ...disputes] };
}

function isAsDeclared(declared: DeclaredResource, name: string, { state }: Subject): boolean {
  const argument = declared.get([name]);
  return argument.status !== "known" || declared.ignores([name]) || RULES.exact.same(argument.value, state[name]);
}
