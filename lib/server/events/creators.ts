/** Names who made an unmanaged resource. No index knows it when its event arrives, so that event is kept for a day. */
import { isCrn, parseCrn } from "../../clouds/crn";
import type { ChangeEvent, EventActor } from "../../clouds/events";
import type { CloudActor } from "../../report/types";
import type { Finding, Tx } from "../db/client";
import { keyedDigest } from "../runtime";
import { type Candidate, creatorAmong } from "./fit";
import { keysOfEvent, keysOfId } from "./names";

/** The kind of these `StackEvent` rows. They are on no timeline. */
export const CREATION = "creation";
export const CREATION_KEPT_MS = 86_400_000;

/** An event's words may be secrets, so they are kept only as digests that need the installation's key. */
export function creationMarks(event: ChangeEvent): string[] {
  return keysOfEvent(event).map(keyedDigest);
}

/** Gives the event that made a finding's resource, if just one person's fits. */
export async function creatorsIn(tx: Tx, stackId: string): Promise<(finding: Finding) => CloudActor | undefined> {
  const rows = await tx.stackEvent.findMany({ where: { stackId, kind: CREATION }, orderBy: { at: "asc" } });
  return ({ address }) => {
    if (!isCrn(address)) return undefined;
    const { type, id, region } = parseCrn(address);
    const marks = keysOfId(type, id).map(keyedDigest);
    const naming = rows
      .filter((row) => !region || !row.region || row.region === region)
      .filter(({ addresses }) => marks.some((mark) => (addresses as string[]).includes(mark)))
      .map((row): Candidate => ({ ...row, actor: row.actor as unknown as EventActor }));
    return creatorAmong(naming, type);
  };
}
