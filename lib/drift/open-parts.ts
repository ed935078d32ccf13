import { isBlank } from "../base/json";
import type { DeclaredResource } from "../code/hcl/types";
import type { Attributes } from "./attributes";
import type { Subject } from "./compare";
import { declaredField } from "./declared";
import type { Part } from "./field";
import { isWhollyClaimed } from "./field-values";

/** The parts that neither the resource's own arguments nor one other resource hold whole. */
export function openParts<P extends Part>(parts: P[], { state, declared, claims }: Subject): P[] {
  return parts.filter((part) => {
    if (part.when?.(state) === false || isWhollyClaimed(part, claims)) return false;
    if (typeof declared === "string") return true;
    return !isSetInline(part, state, declared);
  });
}

function isSetInline(part: Part, state: Attributes, resource: DeclaredResource): boolean {
  const isSet = (name: string): boolean => {
    const argument = resource.get([name]);
    return argument.status === "known" ? !!argument.value && !isBlank(argument.value) : argument.status === "unknown";
  };
  return declaredField(part, state, resource).status !== "unset" || (part.heldBy ?? []).some(isSet);
}
