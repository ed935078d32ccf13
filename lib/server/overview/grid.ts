import { SEVERITIES, type Severity } from "../../report/severity";
import { db } from "../runtime";
import type { Health } from "../stacks/settings";

const ACCOUNTS_SHOWN = 8;
const STACKS_SHOWN = 12;

export interface GridCell {
  stackId: string;
  name: string;
  health: Health;
  open: number;
  worst?: Severity;
  /** Whether any of its resources in this account was compared. */
  checked: boolean;
}

export interface GridRow {
  account: string;
  open: number;
  stacks: number;
  cells: GridCell[];
}

const urgency = (cell: GridCell): number =>
  cell.health === "failed" ? 10 : cell.worst ? SEVERITIES.indexOf(cell.worst) + 1 : 0;

/** The accounts with most open findings, and in each the stacks that most need a look. */
export async function grid(allowed: { in: string[] } | undefined): Promise<{ rows: GridRow[]; accounts: number }> {
  const [accounts, open] = await Promise.all([
    db().tally.groupBy({ by: ["account"], where: { stackId: allowed, account: { not: "" } }, _count: true }),
    db().finding.groupBy({ by: ["account"], where: { stackId: allowed, state: "open" }, _count: true }),
  ]);
  const openIn = new Map(open.map((group) => [group.account, group._count]));
  const rows = accounts
    .map(({ account, _count }): GridRow => ({ account, open: openIn.get(account) ?? 0, stacks: _count, cells: [] }))
    .sort((a, b) => b.open - a.open || (a.account < b.account ? -1 : 1))
    .slice(0, ACCOUNTS_SHOWN);

  const shown = { stackId: allowed, account: { in: rows.map((row) => row.account) } };
  const [tallies, groups] = await Promise.all([
    db().tally.findMany({ where: shown, include: { stack: { select: { name: true, health: true } } } }),
    db().finding.groupBy({
      by: ["account", "stackId"],
      where: { ...shown, state: "open" },
      _count: true,
      _max: { severity: true },
    }),
  ]);
  const findings = new Map(groups.map((group) => [`${group.account} ${group.stackId}`, group]));
  for (const row of rows) {
    row.cells = tallies
      .filter((tally) => tally.account === row.account)
      .map(({ stackId, stack, inSync, drift, missing, unchecked }): GridCell => {
        const group = findings.get(`${row.account} ${stackId}`);
        const checked = inSync + drift + missing > 0 || unchecked === 0;
        return {
          stackId,
          name: stack.name,
          health: stack.health as Health,
          open: group?._count ?? 0,
          worst: SEVERITIES[group?._max.severity ?? -1],
          checked,
        };
      })
      .sort((a, b) => urgency(b) - urgency(a) || b.open - a.open || (a.name < b.name ? -1 : 1))
      .slice(0, STACKS_SHOWN);
  }
  return { rows, accounts: accounts.length };
}
