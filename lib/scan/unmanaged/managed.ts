/** Tells whether a state manages a resource that has no kind. In doubt it does: a false alarm costs more than a miss. */
import type { JsonObject } from "../../base/json";
import { getOrAdd } from "../../base/maps";
import { kindOf } from "../../clouds";
import { text } from "../../drift/attributes";
import type { ListedResource } from "../../providers/types";
import { holdsIn } from "../../stack/ownership";
import type { Ownership } from "../../stack/types";

type Owned = Ownership[number];

/** An identity's place, which the claim's own account and region answer for. */
const PLACE = ["account_id", "region"];

const lastPart = (name: string): string => name.replace(/\.$/, "").split(/[/:]/).at(-1)!;

/** Code may give an ARN where the cloud answers with a name, as for an event bus or a function. */
function isSameName(left: string, right: string): boolean {
  const isOneAnArn = left.startsWith("arn:") !== right.startsWith("arn:");
  return isOneAnArn ? lastPart(left) === lastPart(right) : left.replace(/\.$/, "") === right.replace(/\.$/, "");
}

/** The attributes that say which resource it is, as text. */
export function namesIn(identity: JsonObject): [name: string, value: string][] {
  return Object.entries(identity).flatMap(([name, value]): [string, string][] =>
    PLACE.includes(name) || value === null || value === "" ? [] : [[name, String(value)]],
  );
}

/** `job-definition/build:3` and `job-definition/build:4` are revisions of one thing, as are `3` and `4`. */
function withoutRevision(value: string): string {
  return value.replace(/(^|:)\d+$/, "");
}

/** The identity's values, in the order of their names. It leaves the revision out, so that a finding outlives one. */
export function listedId({ identity }: ListedResource, revision?: string): string {
  const names = namesIn(identity).sort(([left], [right]) => (left < right ? -1 : 1));
  const values = names.map(([name, value]) => (name === revision ? withoutRevision(value) : value));
  return values.filter(Boolean).join("/") || text(identity.region ?? identity.account_id);
}

export class Managed {
  /** By the last part of each of a claim's names. */
  private readonly byName = new Map<string, Owned[]>();

  constructor(
    owned: Ownership,
    private readonly account: string,
  ) {
    for (const claim of owned) {
      const names = [claim.id, ...Object.values(claim.keys ?? {})].flatMap((name) => [name, withoutRevision(name)]);
      for (const name of new Set(names.map(lastPart))) {
        if (name) getOrAdd(this.byName, name, () => []).push(claim);
      }
    }
  }

  /** By each attribute of the identity that the state has too. `revision` names one that may have moved on. */
  hasIdentity(type: string, region: string, identity: JsonObject, revision?: string): boolean {
    const plain = (name: string, value: string): string => (name === revision ? withoutRevision(value) : value);
    const names = namesIn(identity).map(([name, value]) => [name, plain(name, value)] as const);
    return names.some(([, value]) =>
      this.named(value, region).some(({ keys = {}, ...claim }) => {
        const shared = names.filter(([name]) => name in keys);
        const agrees = shared.every(([name, value]) => isSameName(plain(name, keys[name]!), value));
        return isOfType(claim, type) && shared.length > 0 && agrees;
      }),
    );
  }

  hasId(type: string, region: string, id: string): boolean {
    return this.named(id, region).some((claim) => isOfType(claim, type) && [claim.id, claim.keys?.id].includes(id));
  }

  /** Whatever its type, as several may manage one thing: `aws_network_acl` and `aws_default_network_acl`. */
  hasArn(arn: string): boolean {
    return (this.byName.get(lastPart(arn)) ?? []).some(({ id, keys }) => [id, keys?.id, keys?.arn].includes(arn));
  }

  /** For an ARN of an unknown type, whose state may keep it under any name, or only the id that ends it. */
  mentions(arn: string, region: string): boolean {
    return this.named(arn, region).some(
      ({ keys = {} }) => keys.id === lastPart(arn) || (!keys.arn && Object.values(keys).includes(arn)),
    );
  }

  private named(name: string, region: string): Owned[] {
    return (this.byName.get(lastPart(name)) ?? []).filter((claim) => holdsIn(claim, this.account, region));
  }
}

function isOfType(claim: Owned, type: string): boolean {
  return claim.type === (kindOf(type)?.type ?? type);
}
