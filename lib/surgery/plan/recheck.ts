import { isUserError } from "../../base/user-error";
import { stale } from "../execute/run";
import { hashOf } from "./fingerprint";
import type { Draft, Plan } from "./schema";
import { describeProvider } from "./preview";

/** Drafts the plan again from what is true now. It is stale unless that gives the very same operation. */
export async function recheck<D extends Draft>(plan: Plan, redraft: () => Promise<D>): Promise<D> {
  const draft = await redraft().catch((error: unknown) => {
    // A read that failed proves nothing, so the plan stays good for another try.
    throw isUserError(error) && error.code !== "unavailable" && error.code !== "forbidden"
      ? stale(error.message)
      : error;
  });
  const essence = ({ operation, subjects, shared = [] }: Draft) => hashOf({ operation, subjects, shared });
  if (essence(draft) !== essence(plan)) throw stale(whatMoved(plan, draft));
  return draft;
}

function providersOf({ operation }: Draft): string {
  const providers = operation.type === "cloud" ? operation.resources.flatMap(({ provider }) => provider ?? []) : [];
  return [...new Set(providers.map(describeProvider))].join(", ");
}

function whatMoved(plan: Plan, draft: Draft): string {
  const [was, is] = [plan, draft].map(providersOf);
  if (was && is && was !== is) return `it was planned with ${was}, and the stack now uses ${is}`;
  if (hashOf(plan.shared) !== hashOf(draft.shared ?? [])) return "the edit would now change other instances";
  const moved = plan.subjects.find((subject, index) => hashOf(subject) !== hashOf(draft.subjects[index] ?? null));
  return `the live or declared values of ${moved?.address ?? "a resource"} are no longer those that were approved`;
}
