import { fieldError } from "../access/refusal";
import type { Grant } from "../access/roles";
import { db } from "../runtime";

export interface AccountChoice {
  cloudId: string;
  /** Unset for an account that only reports name. */
  name?: string;
}

/** What a role can be limited to: registered accounts whose id is known, and those that scans have met. */
export async function knownAccounts(): Promise<AccountChoice[]> {
  const registered = await db().account.findMany({ where: { cloudId: { not: null } }, orderBy: { name: "asc" } });
  const met = await db().tally.groupBy({
    by: ["account"],
    where: { account: { not: "" } },
    orderBy: { account: "asc" },
  });
  const names = new Map(registered.map(({ cloudId, name }) => [cloudId!, name]));
  const ids = new Set([...names.keys(), ...met.map(({ account }) => account)]);
  return [...ids].map((cloudId) => ({ cloudId, name: names.get(cloudId) }));
}

/**
 * Refuses a limit that no stack could meet, such as an account's name in place of its id. A limit that `stored` has
 * already may stay, since its account may only be away for a while.
 */
export async function checkGrants(
  grants: Grant[],
  stored: Grant[] = [],
  pathOf = (index: number): string => `grants.${index}`,
): Promise<void> {
  const known = await knownAccounts();
  for (const [index, { accounts }] of grants.entries()) {
    for (const account of accounts.filter((id) => !known.some(({ cloudId }) => cloudId === id))) {
      const named = known.find(({ name }) => name === account);
      if (!named && stored.some((grant) => grant.accounts.includes(account))) continue;
      throw fieldError(
        `${pathOf(index)}.accounts`,
        named
          ? `${account} is an account’s name. Choose it by its id, ${named.cloudId}.`
          : `No account has the id ${account}, so this role would cover nothing. Add the account first.`,
      );
    }
  }
}
