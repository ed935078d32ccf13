import { getOrAdd } from "../base/maps";
import { addressOf, type Digest, type DigestResource, excerptsOf, marksOf } from "./digest";
import { isInSyncInPart } from "./in-part";
import { locationsOf } from "./inspection";
import { SEVERITIES } from "./severity";
import { worstOpen } from "./tree";
import { RESOURCE_STATUSES } from "./types";

export const RESOURCES_A_PAGE = 200;

export interface DigestPage {
  /** With only this page's resources, and the lines and commits that they point at. */
  digest: Digest;
  offset: number;
  /** Of the whole digest. */
  totals: Record<"resources" | "unchecked" | "inPart" | "open" | "ignored" | "resolved", number>;
}

/** Open findings by severity, and then the rest by status. */
function urgencyOf(parts: DigestResource[]): number {
  const worst = worstOpen(parts.flatMap(marksOf));
  return worst ? SEVERITIES.indexOf(worst) + 1 : -RESOURCE_STATUSES.indexOf(parts[0]!.status);
}

/** A page of a digest's resources, worst first. An offset past the end gives the last page. */
export function pageOfDigest(digest: Digest, asked: number): DigestPage {
  const byAddress = new Map<string, DigestResource[]>();
  const totals = { resources: 0, unchecked: 0, inPart: 0, open: 0, ignored: 0, resolved: 0 };
  for (const [index, { resources }] of digest.stacks.entries()) {
    for (const resource of resources) {
      getOrAdd(byAddress, `${index} ${addressOf(resource)}`, () => []).push(resource);
      for (const { state } of marksOf(resource)) totals[state] += 1;
      if (resource.status === "unchecked") totals.unchecked += 1;
      if (isInSyncInPart(resource)) totals.inPart += 1;
    }
  }
  totals.resources = byAddress.size;
  const page = Math.max(0, Math.floor(Math.min(asked, totals.resources - 1) / RESOURCES_A_PAGE));
  const offset = page * RESOURCES_A_PAGE;
  const shown = new Set(
    [...byAddress.values()]
      .map((parts) => ({ parts, urgency: urgencyOf(parts) }))
      .sort((a, b) => b.urgency - a.urgency)
      .slice(offset, offset + RESOURCES_A_PAGE)
      .flatMap(({ parts }) => parts),
  );
  const order = new Map([...shown].map((resource, index) => [resource, index]));
  const stacks = digest.stacks.map((stack) => {
    const resources = stack.resources.filter((one) => shown.has(one)).sort((a, b) => order.get(a)! - order.get(b)!);
    const shas = new Set(resources.flatMap(locationsOf).map(({ commit }) => commit));
    const commits = Object.fromEntries(Object.entries(stack.commits).filter(([sha]) => shas.has(sha)));
    const current = resources.filter(({ earlier }) => !earlier);
    return { ...stack, resources, commits, files: excerptsOf(current, stack.files) };
  });
  return { digest: { ...digest, stacks }, offset, totals };
}
