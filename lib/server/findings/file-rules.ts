import type { FileIgnoreRule } from "../../report/types";
import { SYSTEM } from "../access/roles";
import { audit } from "../audit/record";
import type { IgnoreRule, Tx } from "../db/client";
import { applyIgnoreRules } from "./ignore-rules";

type Terms = Pick<IgnoreRule, "file" | "address" | "field" | "reason" | "expiresAt" | "coversCritical">;

const keyOf = ({ file, address, field, reason, expiresAt, coversCritical }: Terms): string =>
  JSON.stringify([file, address, field, reason, expiresAt, coversCritical]);

/** Makes a stack's rules from `.suture.yml` those that its latest scan read. */
export async function storeFileRules(tx: Tx, stackId: string, read: FileIgnoreRule[] = []): Promise<void> {
  const wanted = new Map(
    read.map(({ line: _line, expiresAt, ...rule }) => {
      const terms = { ...rule, expiresAt: expiresAt ? new Date(expiresAt) : null };
      return [keyOf(terms), terms];
    }),
  );
  const stored = await tx.ignoreRule.findMany({ where: { stackId, file: { not: null } } });
  const gone = stored.filter((rule) => !wanted.delete(keyOf(rule)));
  if (gone.length + wanted.size === 0) return;

  const record = (action: string, { id, file, address, field, reason, expiresAt }: IgnoreRule): Promise<void> =>
    audit(tx, { ...SYSTEM, name: file! }, action, { id, name: `${address} ${field}` }, { stackId, reason, expiresAt });
  await tx.ignoreRule.deleteMany({ where: { id: { in: gone.map(({ id }) => id) } } });
  for (const rule of gone) await record("ignore-rule.removed", rule);
  for (const terms of wanted.values()) {
    const data = { ...terms, stackId, isPattern: true, createdBy: terms.file };
    await record("ignore-rule.added", await tx.ignoreRule.create({ data }));
  }
  await applyIgnoreRules(tx, ".suture.yml", stackId);
}
