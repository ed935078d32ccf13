import { declaredIn } from "../../../../code/hcl/presence";
import type { Evaluation, Range } from "../../../../code/hcl/types";

/** Why a patch is not offered. It holds no secret. */
export interface Failure {
  /** A clause, with no capital and no full stop. */
  why: string;
  at?: Pick<Range, "file" | "line">;
  /** The HCL that a person would write there. Absent unless that is surely the place for it. */
  write?: string;
  /** `write` belongs inside the module that is called at `at`. */
  isInModule?: boolean;
  /** The instance at fault. */
  address?: string;
}

export const SECRET = "it holds a secret, and Suture never writes a secret into code";

export function failureAt(evaluation: Evaluation, address: string, why: string): Failure {
  return { why, address, at: declaredIn(evaluation.find(address))?.block };
}

/** `subject` is a field or an address. The code to write comes last, indented, on lines of its own. */
export function byHand(subject: string, { why, at, write, isInModule }: Failure): string {
  const reason =
    why === SECRET
      ? `Suture never writes a secret into code, and ${subject} holds one. Revert it, or update the secret yourself.`
      : `${subject} must be edited by hand: ${why.replace(/\.$/, "")}.`;
  if (!at) return reason;
  const place = `${at.file}:${at.line}`;
  if (!write) return why.includes(place) ? reason : `${reason} See ${place}.`;
  const lead = isInModule ? `The module that ${place} calls would have to say` : `At ${place}, write`;
  return `${reason} ${lead}:\n${write.trimEnd().replace(/^(?=.)/gm, "    ")}\n`;
}
