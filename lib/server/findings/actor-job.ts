/** Asks the audit log who made each change, after the scan: at two look-ups a second, it would hold the result up. */
import { auditedKindOf, parseCrn } from "../../clouds";
import type { CloudActor } from "../../report/types";
import type { RegisteredAccount } from "../../stack/connect";
import type { InstanceAddress } from "../../terraform/address";
import type { State } from "../../terraform/state";
import { openAccounts } from "../connections/account-sessions";
import { type Finding, toJson } from "../db/client";
import type { Job } from "../jobs/job";
import { db } from "../runtime";
import { stateIfReadable } from "../stacks/state-source";
import { resourceOf } from "./detail";

/** Events take up to a quarter of an hour to appear, so a look that finds none is repeated at these ages. */
const LOOK_AGAIN_MINUTES = [5, 20, 120];
const FINDINGS_A_RUN = 20;

export const actorJob: Job = {
  name: "actors",
  concurrency: () => 2,
  async due() {
    const due = await db().finding.groupBy({ by: ["stackId"], where: { actorDueAt: { lte: new Date() } } });
    return due.map(({ stackId }) => stackId);
  },
  async run(stackId, signal) {
    const findings = await db().finding.findMany({
      where: { stackId, actorDueAt: { lte: new Date() } },
      orderBy: { severity: "desc" },
      take: FINDINGS_A_RUN,
    });
    if (findings.length === 0) return;
    // The state's attributes tell a rule's own events from those of its neighbours.
    const state = await stateIfReadable(
      await db().stack.findUnique({ where: { id: stackId }, include: { backend: true } }),
    );
    const { accounts, close } = await openAccounts();
    try {
      for (const finding of findings) {
        signal.throwIfAborted();
        const actor = state && (await lookUp(finding, state, accounts));
        await db().finding.updateMany({
          where: { id: finding.id, openedAt: finding.openedAt },
          data: actor ? { actor: toJson(actor), actorDueAt: null } : { actorDueAt: nextLook(finding) },
        });
        const appearance = { findingId: finding.id, openedAt: finding.openedAt };
        if (actor) await db().occurrence.updateMany({ where: appearance, data: { actor: toJson(actor) } });
      }
    } finally {
      close();
    }
  },
};

/** From the last clean scan to the first drifted one. */
async function lookUp(finding: Finding, state: State, accounts: RegisteredAccount[]): Promise<CloudActor | undefined> {
  const { crn } = resourceOf(finding);
  const kind = auditedKindOf(finding.type);
  const instance = state.instances.get(finding.address as InstanceAddress);
  const account = accounts.find(({ cloud, cloudId }) => cloud === kind?.cloud && cloudId === finding.account);
  if (!crn || !kind || !instance || !account) return undefined;
  const { region, id } = parseCrn(crn);
  return account.session().findActor({
    kind,
    target: { region, id, state: instance.attributes },
    field: finding.field || undefined,
    from: finding.lastCleanAt ?? undefined,
    to: finding.openedAt,
  });
}

function nextLook({ openedAt }: Finding): Date | null {
  const times = LOOK_AGAIN_MINUTES.map((minutes) => new Date(openedAt.getTime() + minutes * 60_000));
  return times.find((time) => time.getTime() > Date.now()) ?? null;
}
