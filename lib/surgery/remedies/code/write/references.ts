/** Finds the expression that gives a live id, ARN or name, where code is about to be written. */
import type { Evaluation } from "../../../../code/hcl/types";
import { declaredIn } from "../../../../code/hcl/presence";
import { printKey, parseAddress } from "../../../../terraform/address";
import type { State, StateInstance } from "../../../../terraform/state";

/** `argument` is the name of the argument that takes the text. */
export type References = (text: string, argument: string) => string | undefined;

export interface Site {
  /** The module instance whose code is written; empty for the root. */
  module: string;
  /** The instance that the text goes into, if it exists. What depends on it cannot be referred to. */
  feeds?: StateInstance;
}

const IDENTIFYING = ["arn", "name", "id", "self_link", "email"];

/** Nobody chose such a text, so it is no coincidence when an argument holds it. */
const GENERATED =
  /^(arn:|https:\/\/|\/subscriptions\/|projects\/)|^([a-z]+-)+[\da-f]{8,}$|^[\da-f]{8}(-[\da-f]{4}){3}-/;

export function referencesAt(evaluation: Evaluation, state: State, { module, feeds }: Site): References {
  const managed = [...state.instances.values()].filter(({ mode }) => mode === "managed");
  let named: ReturnType<NonNullable<Evaluation["namedTexts"]>> | undefined;
  return (text, argument) => {
    const holders = managed.filter((instance) => attributeHolding(instance, text, argument));
    // A bucket's policy and versioning have the bucket's id, and a longer type.
    const [owner] = holders.toSorted((left, right) => left.type.length - right.type.length);
    if (!owner || holders.filter(({ type }) => type === owner.type).length > 1) return undefined;
    if (feeds && mightCycle(owner, feeds, module)) return undefined;
    const declared = declaredIn(evaluation.find(owner.address));
    if (!declared) return undefined;
    if (declared.module === module) {
      const { type, name, key } = parseAddress(declared.address);
      return `${type}.${name}${printKey(key)}.${attributeHolding(owner, text, argument)}`;
    }
    const prefix = module && `${module}.`;
    const isFed = (expression: string): boolean =>
      !!feeds?.address.startsWith(prefix + /^module\.[\w-]+/.exec(expression)?.[0]);
    const steps = (expression: string): number => expression.split(/[.[]/).length;
    const isMisnamed = (expression: string): number => Number(text.startsWith("arn:") !== /arn/.test(expression));
    const isOwners = (expression: string): boolean =>
      expression.startsWith("var.") || owner.address.startsWith(prefix + /^module\.[\w-]+/.exec(expression)![0]);
    return (named ??= evaluation.namedTexts?.(module) ?? [])
      .filter((one) => one.text === text && isOwners(one.expression) && !isFed(one.expression))
      .map(({ expression }) => expression)
      .sort(
        (left, right) =>
          isMisnamed(left) - isMisnamed(right) || steps(left) - steps(right) || left.length - right.length,
      )[0];
  };
}

/** A plain name counts only for an argument that is named after the type, as `role` or `bucket_name` is. */
function attributeHolding({ type, attributes }: StateInstance, text: string, argument: string): string | undefined {
  const noun = argument.replace(/(_name|_id)?s?$/, "");
  if (!text || !(GENERATED.test(text) || (noun && type.endsWith(`_${noun}`)))) return undefined;
  return IDENTIFYING.find((name) => attributes[name] === text);
}

/** An input of a module may feed any of its resources. A state's dependencies are transitive. */
function mightCycle(owner: StateInstance, feeds: StateInstance, module: string): boolean {
  const call = feeds.module === module ? undefined : /^module\.[\w-]+\./.exec(feeds.block)?.[0];
  const isFed = (block: string): boolean => block === feeds.block || (!!call && block.startsWith(call));
  return owner.block === feeds.block || owner.dependencies.some(isFed);
}
