import { z } from "zod";
import type { EventActor } from "../../clouds";
import { id, type Page, paging, query } from "../access/operation";
import { requireStack } from "../access/scope";
import { db } from "../runtime";
import { DRAFT_STATUSES } from "../surgeries/status";
import { type SurgeryView, viewOf } from "../surgeries/view";

/** Each page merges all that comes before it. */
const MOST_ENTRIES = 2000;
const ADDRESSES_LISTED = 3;

type Entry = { id: string; at: Date } & (
  | { kind: "change"; service: string; action: string; actor: EventActor; addresses: string[]; others: number }
  /** With `serial`, a scan found it, and `at` is that scan's time. */
  | { kind: "apply"; serial?: string }
  | { kind: "commit"; sha: string; subject: string; author: string }
  | ({ kind: "surgery" } & Pick<SurgeryView, "title" | "status" | "requestedBy">)
);

/** The newest `take` entries of one kind, and how many there are. */
type Strand = (stackId: string, take: number) => Promise<Page<Entry>>;

const announced =
  (kind: "change" | "state"): Strand =>
  async (stackId, take) => {
    const where = { stackId, kind };
    const rows = await db().stackEvent.findMany({ where, orderBy: [{ at: "desc" }, { eventId: "asc" }], take });
    const items = rows.map(({ eventId: id, at, service, action, ...row }): Entry => {
      if (kind === "state") return { kind: "apply", id, at };
      const named = row.addresses as string[];
      const addresses = named.slice(0, ADDRESSES_LISTED);
      const actor = row.actor as unknown as EventActor;
      return { kind, id, at, service, action, actor, addresses, others: named.length - addresses.length };
    });
    return { items, total: await db().stackEvent.count({ where }) };
  };

const scanned =
  (kind: "apply" | "commit"): Strand =>
  async (stackId, take) => {
    const where = { stackId, kind };
    const rows = await db().milestone.findMany({ where, orderBy: [{ at: "desc" }, { key: "asc" }], take });
    const items = rows.map(({ key: id, at, text, author }): Entry => {
      return kind === "apply"
        ? { kind, id, at, serial: text }
        : { kind, id, at, sha: id, subject: text, author: author! };
    });
    return { items, total: await db().milestone.count({ where }) };
  };

const surgeries: Strand = async (stackId, take) => {
  const where = { stackId, status: { notIn: [...DRAFT_STATUSES] } };
  const orderBy = [{ createdAt: "desc" as const }, { id: "asc" as const }];
  const rows = await db().surgery.findMany({ where, omit: { plan: true }, orderBy, take });
  const items = rows.map((row): Entry => {
    const { id, createdAt: at, title, status, requestedBy } = viewOf(row, { name: "" });
    return { kind: "surgery", id, at, title, status, requestedBy };
  });
  return { items, total: await db().surgery.count({ where }) };
};

const STRANDS: Record<Entry["kind"], Strand[]> = {
  change: [announced("change")],
  apply: [announced("state"), scanned("apply")],
  commit: [scanned("commit")],
  surgery: [surgeries],
};

export const timeline = query(
  "read",
  z.object({ stackId: id, kind: z.enum(["change", "apply", "commit", "surgery"]).optional(), ...paging }),
  async (actor, { stackId, kind, offset, limit }): Promise<Page<Entry>> => {
    await requireStack(actor, "read", stackId);
    const end = Math.min(offset + limit, MOST_ENTRIES);
    const strands = kind ? STRANDS[kind] : Object.values(STRANDS).flat();
    const pages = await Promise.all(strands.map((strand) => strand(stackId, end)));
    const total = pages.reduce((sum, page) => sum + page.total, 0);
    const entries = pages.flatMap(({ items }) => items).sort((a, b) => b.at.getTime() - a.at.getTime());
    return { items: entries.slice(offset, end), total: Math.min(total, MOST_ENTRIES) };
  },
);
