/** Chooses how a stray is declared, from how the stack declares its other parts. */
import { claimsOf, type CloudPart, type Declaration, idOf, parentOfType } from "../../../../clouds";
import { declaredIn } from "../../../../code/hcl/presence";
import type { DeclaredResource, Evaluation } from "../../../../code/hcl/types";
import { lastSegment, text } from "../../../../drift/attributes";
import { knownText } from "../../../../drift/declared";
import type { Difference } from "../../../../drift/difference";
import type { ComparedResource } from "../../../../scan/types";
import type { State, StateInstance } from "../../../../terraform/state";
import type { Failure } from "../proof/refusal";

export interface Stray {
  instance: StateInstance;
  declared: DeclaredResource;
  part: CloudPart;
  /** The parent's, as claims name it. */
  id: string;
  resource: ComparedResource;
  difference: Difference;
}

export type Style = Declaration<never> & { type: string };

/** Undefined where the parent's own argument is the place for it, as when it lists its other items inline. */
export function strayOf(resource: ComparedResource, difference: Difference): Stray | undefined {
  const { instance, declared, subject } = resource;
  const parent = instance && parentOfType(instance.type);
  const part = parent?.parts.find(({ name }) => name === difference.field);
  const id = parent && idOf(parent, instance.attributes);
  if (!part || !id || !declared || !difference.stray || !difference.unset) return undefined;

  // A group's ingress and egress are written alike.
  const twin = parent.parts.find(({ name }) => name !== part.name && [name, part.name].every(isDirection));
  const isAlone = !subject!.claims.some(({ field }) => field === part.name || field === twin?.name);
  const isTwinInline = twin && !declared.module && declared.get([twin.name]).status !== "unset";
  if (isAlone && (isTwinInline || part.isInlineWhenAlone?.(instance.type))) return undefined;
  return { instance, declared, part, id, resource, difference };
}

const isDirection = (name: string): boolean => name === "ingress" || name === "egress";

/** The resources of the stack that own a part of the same parent. */
export function siblingsOf({ instance, id }: Stray, state: State, field?: string): StateInstance[] {
  const { type } = parentOfType(instance.type)!;
  return [...state.instances.values()].filter(
    (other) =>
      other.mode === "managed" &&
      claimsOf(other.type, other.attributes).some(
        (claim) => claim.type === type && claim.id === id && claim.field === (field ?? claim.field),
      ),
  );
}

/** The style of this part's other items comes first, then that of the parent's other parts, then the stack's. */
export function stylesFor(stray: Stray, declarations: Declaration<never>[], state: State): Style[] {
  const circles = [siblingsOf(stray, state, stray.part.name), siblingsOf(stray, state), [...state.instances.values()]];
  const uses = (style: Style, circle: StateInstance[]): number =>
    circle.filter(({ type }) => type === style.type || style.alike?.includes(type)).length;
  return declarations
    .map((declaration) => ({ type: stray.part.owner, ...declaration }))
    .sort((a, b) => circles.map((circle) => uses(b, circle) - uses(a, circle)).find(Boolean) ?? 0);
}

/** A resource of the stack that a new one would fight with: each apply would undo the other. */
export function rivalOf(stray: Stray, style: Style, state: State, evaluation: Evaluation): Failure | undefined {
  const { part, id, difference } = stray;
  const holder = style.isSingle
    ? siblingsOf(stray, state, part.name).find(({ type }) => type === style.type)
    : undefined;
  if (holder) {
    const why = `${holder.address} already holds its ${part.name}, and there can be only one. Change that resource, or revert`;
    return { why, at: declaredIn(evaluation.find(holder.address))?.block };
  }
  const lists = (difference.added ?? [difference.live]).flatMap((item) => part.exclusiveLists?.(id, item) ?? []);
  for (const { type, where, argument } of lists) {
    const list = [...evaluation.resources.values()].find(
      (other) =>
        other.type === type &&
        Object.entries(where).every(([name, value]) => {
          const given = knownText(other, name) ?? text(state.instances.get(other.address as never)?.attributes[name]);
          return given === value || lastSegment(given) === value;
        }),
    );
    if (!list) continue;
    const why = `${list.address} lists them all, and would remove one that is declared elsewhere. Accept its ${argument} instead`;
    return { why, at: list.trace([argument]).source };
  }
  return undefined;
}
