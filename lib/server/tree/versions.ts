/** Reads the resources that a filter matches. In SQL, because Prisma cannot join a resource to its findings. */
import { empty, join, raw, type Sql, sqltag as sql } from "@prisma/client/runtime/client";
import { SEVERITIES, type Severity } from "../../report/severity";
import type { ResourceStatus } from "../../report/types";
import { matchingAll } from "../db/search";
import { db } from "../runtime";
import { asksForFindings, type TreeFilter } from "./filter";

/** A part of the tree. What is unset does not narrow it. */
export interface Branch {
  stackIds?: string[];
  account?: string;
  module?: string;
  statuses?: ResourceStatus[];
}

type Column = "account" | "stackId" | "module";

function among(column: string, values: (string | number)[] | undefined): Sql {
  if (!values) return empty;
  return values.length > 0 ? sql` AND ${raw(column)} IN (${join(values)})` : sql` AND 1 = 0`;
}

const chosen = <T>(values: T[] | undefined): T[] | undefined => (values?.length ? values : undefined);
const only = (value: string | undefined): string[] | undefined => (value === undefined ? undefined : [value]);

/** Of a `ResourceVersion` named `v`. */
function resourceMatches(branch: Branch, filter: TreeFilter): Sql {
  const { scan } = filter;
  return join(
    [
      scan
        ? sql`v."fromScan" <= ${scan.number} AND (v."toScan" IS NULL OR v."toScan" > ${scan.number})`
        : sql`v."toScan" IS NULL`,
      among('v."stackId"', branch.stackIds),
      among('v."account"', only(branch.account)),
      among('v."module"', only(branch.module)),
      among('v."status"', branch.statuses),
      among('v."account"', chosen(filter.account)),
      among('v."region"', chosen(filter.region)),
      among('v."type"', chosen(filter.type)),
      among('v."key"', filter.keys),
      filter.inPart ? sql` AND v."inPart"` : empty,
      ...matchingAll(filter.q).map(({ search }) => sql` AND v."search" LIKE ${`%${search.contains}%`}`),
    ],
    "",
  );
}

/** Of a `Finding` named `f`. */
function findingMatches(states: string[], { stackIds }: Branch, { severity, cause }: TreeFilter): Sql {
  const severities = chosen(severity)?.map((name) => SEVERITIES.indexOf(name));
  return sql`f."state" IN (${join(states)})${among('f."stackId"', stackIds)}${among('f."severity"', severities)}${among('f."cause"', chosen(cause))}`;
}

/** Findings are far fewer than resources. With a cross join, SQLite starts from them. */
function fromFindings(states: string[], branch: Branch, filter: TreeFilter): Sql {
  return sql`FROM (
      SELECT f."stackId", f."address", MAX(f."severity") AS "severity" FROM "Finding" f
      WHERE ${findingMatches(states, branch, filter)} GROUP BY f."stackId", f."address"
    ) found CROSS JOIN "ResourceVersion" v
    WHERE v."stackId" = found."stackId" AND v."key" = found."address" AND ${resourceMatches({ ...branch, stackIds: undefined }, filter)}`;
}

function fromMatching(branch: Branch, filter: TreeFilter): Sql {
  return asksForFindings(filter) && !filter.scan
    ? fromFindings(["open", "ignored"], branch, filter)
    : sql`FROM "ResourceVersion" v WHERE ${resourceMatches(branch, filter)}`;
}

const listOf = (columns: string[]): Sql => raw(columns.map((column) => `v."${column}"`).join(", "));

export async function countVersions<By extends Column>(
  by: By[],
  branch: Branch,
  filter: TreeFilter,
): Promise<(Record<By, string> & { status: ResourceStatus; count: number; inPart: number })[]> {
  const columns = listOf([...by, "status"]);
  const rows = await db().$queryRaw<(Record<By, string> & { status: ResourceStatus; count: bigint; inPart: bigint })[]>(
    sql`SELECT ${columns}, COUNT(*) AS "count", COUNT(CASE WHEN v."inPart" THEN 1 END) AS "inPart" ${fromMatching(branch, filter)} GROUP BY ${columns}`,
  );
  return rows.map((row) => ({ ...row, count: Number(row.count), inPart: Number(row.inPart) }));
}

/** The worst open finding under each account, stack or module. What is open today says nothing of an earlier scan. */
export async function worstBy(by: Column, branch: Branch, filter: TreeFilter): Promise<Map<string, Severity>> {
  if (filter.scan) return new Map();
  const column = listOf([by]);
  const rows = await db().$queryRaw<{ name: string; worst: number | bigint }[]>(
    sql`SELECT ${column} AS "name", MAX(found."severity") AS "worst" ${fromFindings(["open"], branch, filter)} GROUP BY ${column}`,
  );
  return new Map(rows.map(({ name, worst }) => [name, SEVERITIES[Number(worst)]!]));
}

export function listVersions(
  branch: Branch,
  filter: TreeFilter,
  { offset, limit }: { offset: number; limit: number },
): Promise<{ key: string; result: string }[]> {
  return db().$queryRaw(
    sql`SELECT v."key", v."result" ${fromMatching(branch, filter)} ORDER BY v."rank", v."key" LIMIT ${limit} OFFSET ${offset}`,
  );
}
