import { scanInventory } from "../../scan/unmanaged/inventory";
import { openAccounts } from "../connections/account-sessions";
import { holdingsOf } from "../stacks/neighbours";
import { providerHosting } from "../stacks/provider-hosting";
import { settingsOf } from "../stacks/settings";
import { withAdoptions } from "./adoptions";
import type { ScanRunner } from "./runner";
import { scopeOf } from "./view";

export const inventoryRunner: ScanRunner = async ({ stack, scan, progress }) => {
  progress("Reading every registered state");
  const { owned, locations, unread } = await holdingsOf({});
  const notBefore = Date.now();
  const { accounts, close } = await openAccounts();
  try {
    progress("Listing the account");
    const session = accounts.find(({ id }) => id === stack.accountId)!.session();
    const report = await scanInventory({
      name: stack.name,
      session,
      owned,
      locations,
      unreadStates: unread,
      notBefore,
      providers: settingsOf(stack).depth === "quick" ? undefined : { hosting: await providerHosting(false, progress) },
      scope: scopeOf(scan),
    });
    return { report: await withAdoptions(report), evidence: { files: {}, diffs: [] } };
  } finally {
    close();
  }
};
