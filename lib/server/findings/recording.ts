import type { Report } from "../../report/types";
import type { Rechecker } from "../../scan/recheck";
import { chunks } from "../db/chunks";
import type { Finding, Prisma, Scan, Tx } from "../db/client";

export type OpenedFinding = Pick<Finding, "id" | "address" | "field" | "summary" | "severity" | "regressed">;

/** A scan that is being stored. */
export interface Recording {
  scan: Scan;
  report: Report;
  /** False for an address outside the report's scope, and for one that a newer report has covered. */
  speaksFor(address: string): boolean;
  /** Absent for a report that was made elsewhere. */
  recheck?: Rechecker;
}

export const REOPENED =
  "It was never fixed. An earlier release of Suture resolved it because the state had absorbed the change.";

/** Gathers what a scan does to findings, so that new rows and activity are written in bulk. */
export class FindingChanges {
  readonly now = new Date();
  private readonly created: Prisma.FindingCreateManyInput[] = [];
  private readonly updated = new Map<string, Prisma.FindingUncheckedUpdateInput>();
  private readonly events: Prisma.FindingEventCreateManyInput[] = [];
  private readonly told: OpenedFinding[] = [];

  create(data: Prisma.FindingCreateManyInput): void {
    this.created.push(data);
  }

  update(id: string, data: Prisma.FindingUncheckedUpdateInput): void {
    this.updated.set(id, data);
  }

  /** Adds to the finding's activity. */
  note(findingId: string, kind: string, text?: string): void {
    this.events.push({ findingId, kind, text });
  }

  /** Includes it in the scan's notice. */
  tell(finding: OpenedFinding): void {
    this.told.push(finding);
  }

  async write(tx: Tx): Promise<OpenedFinding[]> {
    for (const [id, data] of this.updated) await tx.finding.update({ where: { id }, data, select: { id: true } });
    for (const data of chunks(this.created, 200)) await tx.finding.createMany({ data });
    for (const data of chunks(this.events)) await tx.findingEvent.createMany({ data });
    return this.told;
  }
}
