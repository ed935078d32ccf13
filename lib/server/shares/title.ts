import { count } from "../../report/text";
import type { StackIds } from "../access/scope";
import type { FindingFilter } from "../findings/filter";
import { db } from "../runtime";

const VALUES_NAMED = 3;

function phrase(lead: string, values: (string | undefined)[] = []): string[] {
  const given = values.filter(Boolean);
  if (given.length === 0) return [];
  const more = given.length > VALUES_NAMED ? ` or ${given.length - VALUES_NAMED} more` : "";
  return [`${lead} ${given.slice(0, VALUES_NAMED).join(" or ")}${more}`.trim()];
}

/** Such as `3 open findings: critical, in stack app`. It names no stack or account that is outside `allowed`. */
export async function titleOfList(total: number, filter: FindingFilter, allowed: StackIds): Promise<string> {
  const select = { name: true };
  const where = { id: allowed, AND: { id: { in: filter.stack ?? [] } } };
  const stacks = await db().stack.findMany({ where, select, orderBy: { name: "asc" } });
  const people = await db().user.findMany({ where: { id: { in: filter.assignee ?? [] } }, select });
  const visible = await db().tally.groupBy({
    by: ["account"],
    where: { stackId: allowed, account: { in: filter.account ?? [] } },
  });
  const accounts = await db().account.findMany({
    where: { cloudId: { in: visible.map(({ account }) => account) } },
    select: { ...select, cloudId: true },
  });
  const accountName = (id: string): string => accounts.find(({ cloudId }) => cloudId === id)?.name ?? (id || "none");
  const phrases = [
    phrase("", filter.severity),
    phrase("", filter.status),
    phrase("of type", filter.type),
    phrase("with cause", filter.cause),
    phrase("in account", filter.account?.map(accountName)),
    phrase("in", filter.region),
    phrase(
      "in stack",
      stacks.map(({ name }) => name),
    ),
    phrase("of kind", filter.kind),
    phrase("on lines by", filter.author),
    phrase(
      "assigned to",
      people.map(({ name }) => name),
    ),
    phrase("matching", [filter.q && `“${filter.q}”`]),
    phrase("open on", [filter.openOn]),
    phrase("resolved since", [filter.resolvedSince]),
  ].flat();
  const head = count(total, filter.state === "all" ? "finding" : `${filter.state} finding`);
  return phrases.length > 0 ? `${head}: ${phrases.join(", ")}` : head;
}
