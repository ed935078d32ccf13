import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { retry } from "../../base/retry";
import type { KnownSecrets } from "../../secrets/known-secrets";
import { Superseded, type Journal, type JournalEntry, type Outcome, type Vault } from "../../surgery/execute/journal";
import type { Plan } from "../../surgery/plan/schema";
import { SYSTEM } from "../access/roles";
import { toJson, type Surgery, type Tx } from "../db/client";
import { db, seal, transaction, unseal } from "../runtime";
import { addScan } from "../scans/enqueue";
import { secretsOfStackId } from "../stacks/secret-variables";
import { planOf, recordEvent } from "./record";

/** Long enough for the database to restart. */
const APPEND_ATTEMPTS = 15;

export const vault: Vault = {
  async put(surgeryId, item, bytes) {
    const sealed = seal((await promisify(gzip)(bytes)).toString("base64"));
    const where = { surgeryId_item: { surgeryId, item } };
    await db().surgerySecret.upsert({
      where,
      create: { surgeryId, item, sealed },
      update: { sealed },
      select: { item: true },
    });
  },
  async get(surgeryId, item) {
    const row = await db().surgerySecret.findUnique({ where: { surgeryId_item: { surgeryId, item } } });
    return row ? promisify(gunzip)(Buffer.from(unseal<string>(row.sealed), "base64")) : undefined;
  },
};

const PATCH_NOTE = "# A secret variable's value is hidden here, so this patch will not apply. Use the branch.\n";

/** Gives the text of the plan that people may read. Where that hides a secret variable, the whole plan is sealed. */
export async function storePlan(plan: Plan, secrets: KnownSecrets): Promise<string> {
  const [whole, shown] = [JSON.stringify(plan), secrets.hideIn(plan)];
  if (JSON.stringify(shown) === whole) return whole;
  await vault.put(plan.id, "plan", Buffer.from(whole));
  return JSON.stringify(shown.patch === plan.patch ? shown : { ...shown, patch: PATCH_NOTE + shown.patch });
}

/** The plan that was hashed, and that runs. */
export async function wholePlanOf(surgery: Surgery): Promise<Plan | undefined> {
  return planOf({ plan: (await vault.get(surgery.id, "plan"))?.toString() ?? surgery.plan });
}

export async function entriesOf(surgeryId: string): Promise<JournalEntry[]> {
  const steps = await db().surgeryStep.findMany({ where: { surgeryId }, orderBy: { number: "asc" } });
  return steps.map(({ entry }) => entry as unknown as JournalEntry);
}

/** Good only for the attempt that `surgery` shows. Its last entry also ends the surgery, in one transaction. */
export async function journalOf(surgery: Surgery, leaseLost: AbortSignal): Promise<Journal> {
  const { id: surgeryId, attempts } = surgery;
  const entries = await entriesOf(surgeryId);
  const secrets = await secretsOfStackId(surgery.stackId);
  let number = entries.length;

  async function write(tx: Tx, entry: JournalEntry): Promise<void> {
    const { count } = await tx.surgery.updateMany({ where: { id: surgeryId, attempts }, data: { attempts } });
    if (count === 0) throw new Superseded();
    // An earlier try may have been committed with its answer lost.
    if (await tx.surgeryStep.findUnique({ where: { surgeryId_number: { surgeryId, number } } })) return;
    await tx.surgeryStep.create({ data: { surgeryId, number, entry: toJson(entry) } });
    if (entry.step === "finish") await finish(tx, surgery, entry.data as Outcome);
  }

  return {
    entries: async () => entries,
    async append(entry) {
      const store = async () => {
        if (leaseLost.aborted) throw new Superseded();
        await transaction((tx) => write(tx, withoutSecrets(entry, secrets)));
      };
      await retry(store, {
        attempts: APPEND_ATTEMPTS,
        longestWaitMs: 2000,
        when: (error) => !(error instanceof Superseded),
      });
      number++;
    },
  };
}

/** Only the outcome is shown of an entry's data. The rest is for recovery, which needs it as it is. */
function withoutSecrets(entry: JournalEntry, secrets: KnownSecrets): JournalEntry {
  return entry.step === "finish" ? secrets.hideIn(entry) : { ...entry, label: secrets.text(entry.label) };
}

async function finish(tx: Tx, surgery: Surgery, outcome: Outcome): Promise<void> {
  const { status, message } = outcome;
  const data = { status, message, outcome: toJson(outcome), finishedAt: new Date() };
  await tx.surgery.updateMany({ where: { id: surgery.id }, data });
  await recordEvent(tx, SYSTEM, surgery, status, { message });
  if (!outcome.branch && status !== "blocked" && status !== "timed-out") {
    await addScan(tx, surgery.stackId, { trigger: "surgery", requestedBy: surgery.requestedBy });
  }
}
