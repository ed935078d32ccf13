import type { KnownSecrets } from "../../secrets/known-secrets";
import type { Stack } from "../../stack/types";
import type { Plan } from "../../surgery/plan/schema";
import { joinVerdicts, judge, readPolicies, type PolicyReading, type Verdict } from "../../surgery/policy/check";
import type { Actor } from "../access/roles";
import { canOnStack } from "../access/scope";
import type { Surgery } from "../db/client";
import { policiesOf } from "../stacks/policies";
import type { Found } from "./record";

/** The first release stored only what the policy said when the plan was made. */
export interface StoredVerdict extends Partial<Verdict> {
  readings?: PolicyReading[];
  /** Why the last review could not be completed. */
  problem?: string;
}

export const NO_OBJECTION: Verdict = { blockers: [], warnings: [] };

export function storedVerdictOf({ verdict }: Pick<Surgery, "verdict">): StoredVerdict {
  return (verdict ?? {}) as StoredVerdict;
}

export async function readVerdict(plan: Plan, stack: Stack, secrets: KnownSecrets): Promise<StoredVerdict> {
  const all = await readPolicies(plan, stack);
  return { readings: all.map(({ reading }) => ({ ...secrets.hideIn(reading), stack: reading.stack })) };
}

/** The repository's part is from the last review. The clock and the server's settings are those of this moment. */
export async function verdictNow(actor: Actor, { surgery, stack, reached }: Found): Promise<Verdict> {
  const { readings, blockers = [], warnings = [] } = storedVerdictOf(surgery);
  const partyOf = (name: string | undefined) => (name ? reached.find((each) => each.name === name) : stack);
  const verdicts = readings ? [] : [{ blockers, warnings }];
  for (const reading of readings ?? []) {
    const party = partyOf(reading.stack);
    verdicts.push(judge(reading, party?.id ? await policiesOf(party) : undefined, new Date()));
  }
  const mayName = (name: string): boolean => {
    const party = name ? partyOf(name) : undefined;
    return party !== undefined && canOnStack(actor, "read", party);
  };
  return joinVerdicts(canOnStack(actor, "read", stack) ? verdicts : [NO_OBJECTION, ...verdicts], mayName);
}
