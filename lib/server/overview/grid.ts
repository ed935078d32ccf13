import { SEVERITIES, type Severity } from "../../report/severity";
import type { StackIds } from "../access/scope";
import { db } from "../runtime";
import type { Health, StackKind } from "../stacks/settings";

const ACCOUNTS_SHOWN = 8;
const STACKS_SHOWN = 12;

export interface GridCell {
  stackId: string;
  name: string;
  kind: StackKind;
  health: Health;
  open: number;
  worst?: Severity;
  /** Whether any of its resources in this account was compared. */
  checked: boolean;
}

export interface GridRow {
  /** Empty for findings in no account. */
  account: string;
  /** The row of the repositories' pipeline audits. */
  isAudits: boolean;
  open: number;
  stacks: number;
  cells: GridCell[];
}

const urgency = (cell: GridCell): number =>
  cell.health === "failed" ? 10 : cell.worst ? SEVERITIES.indexOf(cell.worst) + 1 : 0;

export interface Grid {
  rows: GridRow[];
  accounts: number;
  /** The open findings of the accounts that have no row. */
  openElsewhere: number;
}

/** A cell for each stack that has resources or open findings in an account. A finding can outlast its resource. */
async function rowsOf(stackId: StackIds, accounts: string[]): Promise<GridRow[]> {
  const where = { stackId, account: { in: accounts } };
  const [tallies, groups] = await Promise.all([
    db().tally.findMany({ where }),
    db().finding.groupBy({
      by: ["account", "stackId"],
      where: { ...where, state: "open" },
      _count: true,
      _max: { severity: true },
    }),
  ]);
  const byPlace = <T extends { account: string; stackId: string }>(items: T[]): Map<string, T> =>
    new Map(items.map((item) => [`${item.account} ${item.stackId}`, item]));
  const [counted, found] = [byPlace(tallies), byPlace(groups)];
  const places = byPlace([...tallies.filter(({ account }) => account), ...groups]);
  const named = await db().stack.findMany({
    where: { id: { in: [...places.values()].map((place) => place.stackId) } },
    select: { id: true, name: true, kind: true, health: true },
  });
  const stacks = new Map(named.map(({ id, ...stack }) => [id, stack as Pick<GridCell, "name" | "kind" | "health">]));

  const rows = new Map<string, GridRow>();
  for (const [place, { account, stackId }] of places) {
    const [stack, tally, group] = [stacks.get(stackId), counted.get(place), found.get(place)];
    if (!stack) continue;
    const isAudits = !account && stack.kind === "pipeline";
    const row = rows.get(`${isAudits} ${account}`) ?? { account, isAudits, open: 0, stacks: 0, cells: [] };
    rows.set(`${isAudits} ${account}`, row);
    const open = group?._count ?? 0;
    const checked = !tally?.unchecked || tally.inSync + tally.drift + tally.missing > 0;
    row.cells.push({ ...stack, stackId, open, worst: SEVERITIES[group?._max.severity ?? -1], checked });
    row.open += open;
    row.stacks += 1;
  }
  return [...rows.values()].map((row) => ({
    ...row,
    cells: row.cells
      .sort((a, b) => urgency(b) - urgency(a) || b.open - a.open || (a.name < b.name ? -1 : 1))
      .slice(0, STACKS_SHOWN),
  }));
}

/**
 * The accounts with most open findings, and in each the stacks that most need a look. Then what is in no account. Every
 * open finding is in one row, or in `openElsewhere`.
 */
export async function grid(stackId: StackIds): Promise<Grid> {
  const [tallied, open] = await Promise.all([
    db().tally.groupBy({ by: ["account"], where: { stackId } }),
    db().finding.groupBy({ by: ["account"], where: { stackId, state: "open" }, _count: true }),
  ]);
  const openIn = new Map(open.map((group) => [group.account, group._count]));
  const accounts = [...new Set([...tallied, ...open].map(({ account }) => account))]
    .filter(Boolean)
    .sort((a, b) => (openIn.get(b) ?? 0) - (openIn.get(a) ?? 0) || (a < b ? -1 : 1));
  const shown = [...accounts.slice(0, ACCOUNTS_SHOWN), ""];
  const rows = await rowsOf(stackId, shown);
  return {
    rows: rows.sort((a, b) => shown.indexOf(a.account) - shown.indexOf(b.account) || +a.isAudits - +b.isAudits),
    accounts: accounts.length,
    openElsewhere: accounts.slice(ACCOUNTS_SHOWN).reduce((sum, account) => sum + (openIn.get(account) ?? 0), 0),
  };
}
