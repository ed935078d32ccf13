import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { KnownSecrets } from "../../secrets/known-secrets";
import type { Vault } from "../../surgery/execute/journal";
import { planSchema, type Plan } from "../../surgery/plan/schema";
import type { Surgery } from "../db/client";
import { db, seal, unseal } from "../runtime";

export function planOf(surgery: Pick<Surgery, "plan">): Plan | undefined {
  return surgery.plan === null ? undefined : planSchema.parse(JSON.parse(surgery.plan));
}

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
export async function wholePlanOf(surgery: Pick<Surgery, "id" | "plan">): Promise<Plan | undefined> {
  return planOf({ plan: (await vault.get(surgery.id, "plan"))?.toString() ?? surgery.plan });
}
