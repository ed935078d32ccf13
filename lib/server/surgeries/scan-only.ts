import { isCrn, parseCrn } from "../../clouds/crn";
import type { Plan } from "../../surgery/plan/schema";
import { accountOf } from "../connections/stored";
import { db } from "../runtime";

/** A revert is planned with the credentials for scans, so it would otherwise fail only after its approval. */
export async function scanOnlyWarnings({ operation }: Pick<Plan, "operation">): Promise<string[]> {
  if (operation.type !== "cloud") return [];
  const cloudIds = operation.resources.flatMap(({ crn }) => (isCrn(crn) ? [parseCrn(crn).account] : []));
  const rows = await db().account.findMany({ where: { cloudId: { in: [...new Set(cloudIds)] } } });
  const writable = new Set(rows.filter((row) => accountOf(row).config.write).map(({ cloudId }) => cloudId));
  return rows
    .filter(({ cloudId }) => !writable.has(cloudId))
    .map(({ name }) => `The account ${name} has no write credentials, so this will fail until an admin adds them.`);
}
