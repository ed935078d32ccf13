import { Unreachable } from "../../base/unreachable";
import { UserError, isUserError } from "../../base/user-error";
import type { Draft, Plan, SurgeryRequest } from "./schema";

type Targets = SurgeryRequest["targets"];

const REASONS_TOLD = 5;

/**
 * Drafts as much of a request as can be drafted together. What is refused is halved until the resource or field at
 * fault stands alone. The draft carries the narrowed request, which is the one that is checked again before it runs.
 */
export async function draftWhatCan(
  request: SurgeryRequest,
  draft: (request: SurgeryRequest) => Promise<Draft>,
): Promise<Draft & Pick<Plan, "request" | "leftOut">> {
  const leftOut: NonNullable<Plan["leftOut"]> = [];
  let kept: Targets = [];
  let latest: Draft | undefined;

  async function add(more: Targets): Promise<void> {
    const targets = joined([...kept, ...more]);
    try {
      latest = await draft({ ...request, targets });
      kept = targets;
    } catch (error) {
      // What cannot be reached is the fault of no one resource.
      if (!isUserError(error) || error instanceof Unreachable) throw error;
      latest = undefined;
      const parts = halvesOf(more);
      if (parts.length === 0)
        leftOut.push({ target: more[0]!.target, field: more[0]!.fields?.[0], why: error.message });
      for (const part of parts) await add(part);
    }
  }

  await add(request.targets);
  if (kept.length === 0) throw noneCanBeDrafted(leftOut);
  const narrowed = { ...request, targets: kept };
  // A draft may keep things in the vault, so the one that counts must be the last that was made.
  const drafted = latest ?? (await draft(narrowed));
  return { ...drafted, request: narrowed, leftOut: leftOut.length > 0 ? leftOut : undefined };
}

export function noneCanBeDrafted(leftOut: NonNullable<Plan["leftOut"]>): UserError {
  const reasons = [...new Set(leftOut.map(({ why }) => why))];
  const more = reasons.length > REASONS_TOLD ? [`${reasons.length - REASONS_TOLD} more were refused too.`] : [];
  return new UserError([...reasons.slice(0, REASONS_TOLD), ...more].join(" "), "conflict");
}

function halvesOf(targets: Targets): Targets[] {
  const halve = <T>(all: T[]): T[][] => [all.slice(0, all.length >> 1), all.slice(all.length >> 1)];
  if (targets.length > 1) return halve(targets);
  const { target, fields = [] } = targets[0]!;
  return fields.length > 1 ? halve(fields).map((half) => [{ target, fields: half }]) : [];
}

function joined(targets: Targets): Targets {
  const all = new Map<string, Targets[number]>();
  for (const each of targets) {
    const earlier = all.get(each.target)?.fields;
    all.set(each.target, earlier ? { ...each, fields: [...earlier, ...(each.fields ?? [])] } : each);
  }
  return [...all.values()];
}
