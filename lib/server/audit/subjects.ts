import type { AuditEntry, Tx } from "../db/client";

/** A stack that an entry concerns, or one address in it. */
export interface AuditSubject {
  stackId: string;
  stackName?: string;
  address?: string;
  findingId?: string;
}

type Entry = Pick<AuditEntry, "action"> & { targetId?: string | null; detail?: unknown };

/** A removed stack is still named. */
async function nameOf(tx: Tx, id: string): Promise<string | undefined> {
  const query = { where: { id }, select: { name: true } };
  return ((await tx.stack.findUnique(query)) ?? (await tx.removedStack.findUnique(query)))?.name;
}

/** What an entry's target and detail show it to be about: a surgery's addresses, or a stack. */
export async function impliedSubjects(tx: Tx, { action, targetId, detail }: Entry): Promise<AuditSubject[]> {
  if (targetId && action.startsWith("surgery.")) {
    const surgery = await tx.surgery.findUnique({ where: { id: targetId }, select: { stackId: true, plan: true } });
    const { subjects = [] } = JSON.parse(surgery?.plan ?? "{}") as { subjects?: { address: string }[] };
    if (surgery && subjects.length > 0) return subjects.map(({ address }) => ({ stackId: surgery.stackId, address }));
  }
  const stackId = action.startsWith("stack.") ? targetId : (detail as { stackId?: string } | null)?.stackId;
  return stackId ? [{ stackId }] : [];
}

export async function withStackNames(tx: Tx, subjects: AuditSubject[]): Promise<AuditSubject[]> {
  const names = new Map<string, string | undefined>();
  for (const { stackId } of subjects) if (!names.has(stackId)) names.set(stackId, await nameOf(tx, stackId));
  return subjects.map((subject) => ({ ...subject, stackName: names.get(subject.stackId) }));
}
