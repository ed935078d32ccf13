import { isObject, type Json } from "../base/json";
import { getOrAdd } from "../base/maps";
import { claimsOf, idOf, indexNamesOf, kindOf, moduleOf, type AccountRegion, accountRegionOf } from "../clouds";
import { INDEX_NAME } from "../clouds/cloud-index";
import { type Attributes, text } from "../drift/attributes";
import type { Claim } from "../drift/field";
import type { State, StateInstance } from "../terraform/state";
import { providerKey, providerUses } from "./provider-uses";
import type { Ownership } from "./types";

/** All that a state manages, deposed objects included. */
export function ownershipOf(state: State): Ownership {
  const uses = new Map(providerUses(state).map((use) => [use.key, use]));
  return [...state.instances.values(), ...state.deposed].flatMap(({ mode, type, attributes, provider, identity }) => {
    if (mode !== "managed") return [];
    const use = uses.get(providerKey(provider));
    const own = accountRegionOf(type, attributes);
    const place = { account: own.account ?? use?.account, region: own.region ?? use?.region };
    const itself = resourceClaim(type, attributes);
    const keys =
      kindOf(type)?.inventory || !moduleOf(type)?.listing ? undefined : { keys: keysOf(attributes, identity?.value) };
    const whole = itself ? { ...itself, isManager: true } : keys && { type, id: text(attributes.id), field: "*" };
    const names = indexNamesOf(type, attributes).map((id) => ({ type: INDEX_NAME, id, field: "*" }));
    return [...(whole ? [{ ...whole, ...place, ...keys }] : []), ...partsOwnedBy(type, attributes, place), ...names];
  });
}

/** What providers call the attributes of an identity. An older state has only the attributes. */
const KEY_NAME =
  /(^|_)(id|arn|name|block|method|code|group|dimension|namespace|identifier)$|^(bucket|family|queue_url|repository|role|rule|type|user|uuid)$/;

function keysOf(attributes: Attributes, identity: Json | undefined): Record<string, string> {
  const named = Object.entries(attributes).filter(([name]) => KEY_NAME.test(name));
  const entries = [...named, ...Object.entries(isObject(identity) ? identity : {})];
  return Object.fromEntries(
    entries.flatMap(([name, value]) => (value && typeof value !== "object" ? [[name, String(value)]] : [])),
  );
}

/** A type with no kind is known by its ARN or link, where it has one: other ids repeat across accounts and clusters. */
function resourceClaim(type: string, attributes: Attributes): Claim | undefined {
  // No state says which cluster it is in.
  if (moduleOf(type)?.isRecognized) return undefined;
  const kind = kindOf(type);
  const id = kind ? idOf(kind, attributes) : text(attributes.arn || attributes.self_link);
  return id ? { type: kind?.type ?? type, id, field: "*" } : undefined;
}

export function partsOwnedBy(type: string, attributes: Attributes, place: AccountRegion): Ownership {
  return placed(claimsOf(type, attributes), place);
}

export function placed(claims: Claim[], place: AccountRegion): Ownership {
  return claims.map((claim) => (claim.isIdGlobal ? claim : { ...claim, ...place }));
}

/** A claim that names no account or region holds in all of them: wrongly owned beats falsely reported. */
export function holdsIn(claim: Ownership[number], account: string, region: string): boolean {
  const isGlobal = !claim.region || !region;
  return (!claim.account || claim.account === account) && (isGlobal || claim.region === region);
}

export const UNNAMED_STACK = "another stack";

/** The other states that have the same resource as an instance. */
export function otherManagers(
  { type, attributes }: StateInstance,
  { account = "", region = "" }: AccountRegion,
  theirs: ClaimIndex,
): string[] {
  const own = resourceClaim(type, attributes);
  const claims = own ? theirs.on(own.type, own.id, account, region) : [];
  return [...new Set(claims.flatMap(({ isManager, stack = UNNAMED_STACK }) => (isManager ? [stack] : [])))].sort();
}

export class ClaimIndex {
  private readonly byResource = new Map<string, Ownership>();

  add(ownership: Ownership): void {
    for (const claim of ownership) getOrAdd(this.byResource, `${claim.type} ${claim.id}`, () => []).push(claim);
  }

  /** Whether a state has a resource that the cloud's index knows by one of these. */
  hasName(names: string[]): boolean {
    return names.some((name) => this.byResource.has(`${INDEX_NAME} ${name}`));
  }

  on(type: string, id: string, account: string, region: string): Ownership {
    return this.byResource.get(`${type} ${id}`)?.filter((claim) => holdsIn(claim, account, region)) ?? [];
  }
}
