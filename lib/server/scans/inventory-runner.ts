import { count } from "../../report/text";
import { scanInventory } from "../../scan/unmanaged/inventory";
import { openAccounts } from "../connections/account-sessions";
import { isAnyLockedIn } from "../events/applies";
import { isReread } from "../events/rereads";
import { searchScope } from "../events/searches";
import { holdingsOf } from "../stacks/neighbours";
import { providerHosting } from "../stacks/provider-hosting";
import { settingsOf } from "../stacks/settings";
import { withAdoptions } from "./adoptions";
import type { ScanRunner } from "./runner";

export const inventoryRunner: ScanRunner = async ({ stack, scan, rereads, progress }) => {
  progress("Reading every registered state");
  const { owned, locations, unread } = await holdingsOf({});
  const notBefore = Date.now();
  const { accounts, close } = await openAccounts();
  try {
    progress("Listing the account");
    const account = accounts.find(({ id }) => id === stack.accountId)!;
    const targets = rereads.map(({ target }) => target);
    const report = await scanInventory({
      name: stack.name,
      session: account.session(),
      owned,
      locations,
      // No names: whoever reads this inventory may not be allowed to know those stacks.
      unreadStates: unread.length > 0 ? [`the state of ${count(unread.length, "stack")}`] : [],
      notBefore,
      providers: settingsOf(stack).depth === "quick" ? undefined : { hosting: await providerHosting(false, progress) },
      scope: isReread(scan) ? searchScope(targets, account) : undefined,
    });
    const whyStale = async () => ((await isAnyLockedIn(account.cloudId)) ? "a state is locked" : undefined);
    return { report: await withAdoptions(report, stack), whyStale, evidence: { files: {}, diffs: [] } };
  } finally {
    close();
  }
};
