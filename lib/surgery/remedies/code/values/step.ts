import { isObject, type Json } from "../../../../base/json";
import type { Arguments } from "../../../../code/hcl/edit/print";
import type { Wish } from "../../../../code/hcl/rewrite";
import type { DeclaredBody, DeclaredResource } from "../../../../code/hcl/types";
import type { Failure } from "../proof/refusal";
import type { References } from "../write/references";

/** One change that the code needs, in a resource or in a policy document that it uses. */
export interface Step {
  /** The first that can be edited without changing anything else is taken. */
  options: { body: DeclaredBody; wish: Wish }[];
  /** For a new block, where it is written as one. */
  blockBody?(references?: References): Arguments;
}

/** What one argument of a resource has to become. */
export interface Goal {
  /** The findings that it settles. */
  fields: string[];
  /** What is left to do in this version of the code. With `replacesBlocks`, a block that differs is not edited. */
  steps(resource: DeclaredResource, replacesBlocks: boolean): (Step | Failure)[];
}

export function stepOf(body: DeclaredBody, wish: Wish, blockBody?: Step["blockBody"]): Step {
  return { options: [{ body, wish }], blockBody };
}

export function leavesOf(value: Json | undefined): number {
  if (value == null) return 0;
  const members = Array.isArray(value) ? value : isObject(value) ? Object.values(value) : undefined;
  return members ? members.reduce<number>((sum, member) => sum + leavesOf(member), 0) : 1;
}

/** How far the code is from a goal. An edit counts only if it lessens this. */
export function distanceOf(steps: (Step | Failure)[]): number {
  return steps.reduce((sum, step) => {
    const wish = "why" in step ? undefined : step.options[0]!.wish;
    return sum + 1 + (wish?.adds || isObject(wish?.value) ? leavesOf(wish!.value) : 0);
  }, 0);
}
