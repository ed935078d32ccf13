/** The import blocks that no apply has carried out yet, and which resources they name. */
import { type CrnParts, indexNamesOf, kindOf, parseCrn } from "../clouds";
import type { Evaluation, Range } from "../code/hcl/types";
import { strings } from "../drift/attributes";
import { knownText } from "../drift/declared";
import type { ResourceResult } from "../report/types";
import { toInstanceAddress } from "../terraform/address";
import type { State } from "../terraform/state";
import { declaredProviderKey, providerUses } from "./provider-uses";
import type { PendingImport } from "./types";

export function pendingImports(
  evaluation: Evaluation,
  state: State,
): (PendingImport & { address: string; block: Range })[] {
  const uses = providerUses(state, evaluation);
  return evaluation.imports.flatMap(({ to: address, id: given, block }) => {
    const declared = evaluation.resources.get(address);
    if (!declared || !given || state.instances.has(toInstanceAddress(address))) return [];
    const [, id = given, suffix] = /^(.+)@([a-z]+(?:-[a-z]+)+-\d+)$/.exec(given) ?? [];
    const use = uses.find(({ key }) => key === declaredProviderKey(declared));
    const region = suffix ?? knownText(declared, "region") ?? knownText(declared.provider, "region") ?? use?.region;
    return [{ address, block, type: declared.type, id, account: use?.account, region }];
  });
}

/** The import that names an unmanaged resource of a report. */
export function importOf<T extends PendingImport>({ crn, arn, importAs }: ResourceResult, imports: T[]): T | undefined {
  if (!crn) return undefined;
  const parts = parseCrn(crn);
  const names = Object.entries(importAs?.identity ?? {}).filter(([name]) => !/^(account_id|region)$/.test(name));
  const ids = [parts.id, arn, importAs?.id].flatMap(strings);
  // An id of several words holds its identity's, in an order and with separators of the provider's choice.
  const words = (text: string): string =>
    text
      .split(/[,/:|_]/)
      .sort()
      .join();
  const identity = words(names.flatMap(([, value]) => strings(value)).join());
  return imports.find((one) => importsIt(one, parts, names.length > 1 && words(one.id) === identity ? [one.id] : ids));
}

/** `ids` are all that the resource is known by. An import that names no account or region holds in all of them. */
export function importsIt(pending: PendingImport, { type, account, region }: CrnParts, ids: string[]): boolean {
  const kind = kindOf(type);
  if ((kindOf(pending.type)?.type ?? pending.type) !== (kind?.type ?? type)) return false;
  const names = indexNamesOf(type, { id: pending.id });
  if (ids.some((id) => indexNamesOf(type, { id }).some((name) => names.includes(name)))) return true;
  if ((pending.account ?? account) !== account || (region && (pending.region ?? region) !== region)) return false;
  // A queue is imported by its URL, and much that is known by its ARN by the name at the end of that.
  const endsIn = (long: string, short: string): boolean =>
    /^(arn|https?):/.test(long) && (long.endsWith(`/${short}`) || long.endsWith(`:${short}`));
  return ids.some((id) => id === pending.id || endsIn(id, pending.id) || endsIn(pending.id, id));
}
