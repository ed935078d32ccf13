/** Reads the parts that a reader's answer does not show, and only where a stray could be. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { getOrAdd } from "../base/maps";
import {
  accountRegionOf,
  type CloudPart,
  idOf,
  type Kind,
  kindOf,
  kindOfPart,
  type Parent,
  parentOfType,
  type Reading,
  type Target,
} from "../clouds";
import type { Attributes } from "../drift/attributes";
import { attributeOf, unownedItems } from "../drift/compare-parts";
import { openParts } from "../drift/open-parts";
import type { Reader } from "../readers/types";
import { count } from "../report/text";
import type { ReportDiagnostic } from "../report/types";
import { type Link, type Links, regionFor } from "../stack/connections";
import type { ClaimIndex } from "../stack/ownership";
import { providerKey } from "../stack/provider-uses";
import { type ReadInstance, subjectOf } from "./judge";

export interface PartsRead {
  live: Attributes;
  /** Reads that failed, by field. */
  unread: Record<string, string>;
  /** Reads that the credentials may not make, by field. They fail nothing: older read policies lack them. */
  notChecked: Record<string, string>;
  link?: Link;
  target?: Target;
}

interface Context {
  claims: ClaimIndex;
  links: Links;
  notBefore: number;
  /** The reads that have begun, so that none is made twice. */
  asked: Map<string, Promise<Reading[]>>;
}

const kinds = new Map<CloudPart, Kind>();

function ask(parent: Parent, part: CloudPart, link: Link, target: Target, context: Context): Promise<Reading[]> {
  const { asked, notBefore } = context;
  const key = JSON.stringify([parent.type, part.name, link.account, target.region, target.id]);
  const kind = getOrAdd(kinds, part, () => kindOfPart(parent, part));
  return getOrAdd(asked, key, () => link.session.read(kind, [target], { notBefore }));
}

/** While the reader works, asks for the parts that it will not show. `readParts` decides which answers count. */
export async function askAhead(one: Omit<ReadInstance, "reading">, reader: Reader, context: Context): Promise<void> {
  const { type, attributes, provider, flat } = one.instance;
  const parent = parentOfType(type);
  const id = parent && idOf(parent, attributes);
  const shown = id && !flat && isInCode(one) && reader.shows?.(one.instance);
  if (!shown) return;
  const hidden = parent.parts.filter((part) => part.read && (part.alwaysRead || !shown.includes(attributeOf(part))));
  if (hidden.length === 0) return;
  const own = accountRegionOf(type, attributes);
  const link = await context.links.open(providerKey(provider), parent.cloud, own);
  if ("reason" in link) return;
  const region = regionFor(parent, own, link);
  if (typeof region !== "string") return;
  // The reader's listings go first, since further calls wait for their answers.
  await nextTurn();
  const subject = subjectOf({ ...one, link, reading: { status: "absent" } }, context.claims);
  const target = { id, region, state: attributes };
  await Promise.all(openParts(hidden, subject).map((part) => ask(parent, part, link, target, context)));
}

/** Sets `parts` on each instance that has some to read. Resolves to a warning for each permission that is lacking. */
export async function readParts(read: ReadInstance[], context: Context): Promise<ReportDiagnostic[]> {
  const denials = (await Promise.all(read.map((one) => readPartsOf(one, context)))).flat();
  return [...new Set(denials)].map((denial) => ({
    severity: "warning",
    message: `${count(denials.filter((other) => other === denial).length, "resource")} ${denial}`,
  }));
}

async function readPartsOf(one: ReadInstance, context: Context): Promise<string[]> {
  const { claims, links } = context;
  const { type, attributes, provider } = one.instance;
  const parent = parentOfType(type);
  const id = parent && idOf(parent, attributes);
  const wanted = id ? partsToRead(one, parent, claims) : [];
  if (!id || wanted.length === 0) return [];

  const parts: PartsRead = (one.parts = { live: {}, unread: {}, notChecked: {} });
  const isShown = (part: CloudPart): boolean => one.reading.status === "found" && attributeOf(part) in one.reading.live;
  const own = accountRegionOf(type, attributes);
  const link = one.link ?? (await links.open(providerKey(provider), parent.cloud, own));
  const region = "reason" in link ? link : regionFor(parent, own, link);
  if ("reason" in link || typeof region !== "string") {
    const { reason } = region as Exclude<typeof region, string>;
    for (const part of wanted) if (!isShown(part)) parts.notChecked[part.name] = reason;
    return [];
  }

  const target = { id, region, state: attributes };
  Object.assign(parts, { link, target });
  const denials = wanted.map(async (part): Promise<string[]> => {
    const [answer] = await ask(parent, part, link, target, context);
    if (answer?.status === "found") Object.assign(parts.live, answer.live);
    if (answer?.status !== "failed" || isShown(part)) return [];
    if (answer.failure !== "denied") {
      parts.unread[part.name] = answer.reason;
      return [];
    }
    const lacking = part.permissions?.join(", ");
    parts.notChecked[part.name] = `It needs the permission ${lacking}. ${answer.reason}`;
    return [`of type ${parent.type} had ${part.name} left unchecked. Add ${lacking} to the read policy.`];
  });
  return (await Promise.all(denials)).flat();
}

function isInCode({ presence }: Pick<ReadInstance, "presence">): boolean {
  return presence?.status !== "absent" && presence?.status !== "removed";
}

function partsToRead(one: ReadInstance, parent: Parent, claims: ClaimIndex): CloudPart[] {
  const { reading, fate, instance } = one;
  const isKept = fate ? fate === "kept" : isInCode(one);
  // A type with no kind has no reading at quick depth, but its parts can be read all the same.
  const hasNoReader = reading.status === "unread" && !reading.failed && !fate && !kindOf(instance.type);
  if (!isKept || instance.flat || (reading.status !== "found" && !hasNoReader)) return [];

  const subject = subjectOf(one, claims);
  const isProviders = reading.status === "found" && reading.plan !== undefined;
  return openParts(parent.parts, subject).filter((part) => {
    if (!part.read || part.name in subject.unread) return false;
    if (!(attributeOf(part) in subject.live)) return true;
    // The provider leaves out what tells a stray from a part that the cloud made.
    return isProviders && (part.alwaysRead || unownedItems(part, subject.live, subject).length > 0);
  });
}
