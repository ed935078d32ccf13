import { UserError } from "../../base/user-error";
import type { Report } from "../../report/types";
import type { Scan } from "../db/client";
import { db } from "../runtime";
import { readIndex } from "./evidence";
import { asOf, resultOf } from "./resource-versions";
import { headingOf } from "./view";

export async function storedReport(scan: Scan): Promise<Report> {
  const heading = headingOf(scan);
  if (!heading)
    throw new UserError(
      `Scan ${scan.number} is ${scan.status}, so it has no report. Choose one that succeeded.`,
      "conflict",
    );
  const versions = await db().resourceVersion.findMany({
    where: asOf(scan),
    select: { result: true },
    orderBy: [{ rank: "asc" }, { key: "asc" }],
  });
  return { ...heading, resources: versions.map(resultOf), commits: (await readIndex(scan)).commits };
}
