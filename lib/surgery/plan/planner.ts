import { randomUUID } from "node:crypto";
import { readState } from "../../backends/backend";
import type { StateLocation } from "../../backends/location";
import { UserError } from "../../base/user-error";
import { isSecretName } from "../../secrets/secret-names";
import type { Vault } from "../execute/journal";
import { draftExcise, draftRestore } from "../remedies/excise";
import type { Stack } from "../../stack/types";
import { managedElsewhere } from "./other-managers";
import type { Planning } from "./planning";
import { canBeUndone, describeAlsoManaged, planSchema, type Draft, type Plan, type SurgeryRequest } from "./schema";
import { draftWhatCan } from "./what-can";

/** Reads the state, the code and the cloud, and changes none of them. */
export function planSurgery(
  stack: Stack,
  request: SurgeryRequest,
  vault: Vault,
  id: string = randomUUID(),
  { mayLeaveOut = false } = {},
): Promise<Plan> {
  const depth = stack.isQuick ? undefined : "full";
  return plan(stack, vault, { id, kind: request.kind, request, depth }, (planning) =>
    mayLeaveOut && request.kind !== "adopt"
      ? draftWhatCan(request, (part) => draftRequest(planning, part))
      : draftRequest(planning, request, mayLeaveOut),
  );
}

/** `done` must have been executed with this vault. */
export function planUndo(stack: Stack, done: Plan, vault: Vault, id: string = randomUUID()): Promise<Plan> {
  return plan(stack, vault, { id, kind: "undo", undoes: done.id, depth: done.depth }, async (planning) => {
    if (done.operation.type === "code") {
      throw new UserError(`That surgery only made a branch. To undo it, delete ${done.operation.branch}.`);
    }
    if (!canBeUndone(done))
      throw new UserError("Only a direct revert or an excision can be undone. Plan a new surgery.");
    if (planning.state.lineage !== done.lineage)
      throw new UserError("The state has been replaced since that surgery.", "conflict");
    if (done.operation.type === "state") return draftRestore(planning, done);
    return (await import("../remedies/revert")).draftCloudUndo(planning, done.id);
  });
}

export async function draftRequest(
  planning: Planning,
  { kind, targets, deep }: SurgeryRequest,
  mayLeaveOut = false,
): Promise<Draft> {
  const [first] = targets;
  if (new Set(targets.map(({ target }) => target)).size < targets.length)
    throw new UserError("Name each resource once.");
  if (deep && kind !== "revert") throw new UserError("Only a revert can be made through a saved plan.");
  if (deep) return (await import("../remedies/saved-plan")).draftSavedPlan(planning, targets);
  if (kind === "revert") return (await import("../remedies/revert")).draftRevert(planning, targets);
  if (kind === "accept") return (await import("../remedies/code/accept")).draftAccept(planning, targets);
  if (kind === "adopt")
    return (await import("../remedies/code/adopt/adopt")).draftAdopt(planning, targets, mayLeaveOut);
  if (!first || targets.length > 1 || first.fields?.length)
    throw new UserError(`To ${kind}, name one resource and no field.`);
  return draftExcise(planning, first.target);
}

async function plan(
  stack: Stack,
  vault: Vault,
  origin: Pick<Plan, "id" | "kind" | "request" | "undoes" | "depth">,
  draft: (planning: Planning) => Promise<Draft>,
): Promise<Plan> {
  refuseSecretAddress(stack.source.location);
  const { state } = await readState(stack.source);
  const planning: Planning = { id: origin.id, stack, state, vault, access: "read", depth: origin.depth };
  const drafted = await draft(planning);
  // Excising is how one of the two states lets go.
  const isRepair = origin.kind === "revert" || origin.kind === "accept";
  const alsoManaged = isRepair ? await managedElsewhere(planning, drafted) : undefined;
  const whole = {
    formatVersion: 1,
    ...origin,
    stackName: stack.name,
    createdAt: new Date().toISOString(),
    location: stack.source.location,
    lineage: state.lineage,
    shared: [],
    excerpts: [],
    ...drafted,
    alsoManaged,
    warnings: [...describeAlsoManaged({ alsoManaged }), ...drafted.warnings],
  };
  // The schema drops what a draft knows beyond the plan, such as secrets.
  return planSchema.parse(JSON.parse(JSON.stringify(whole)));
}

/** A plan records its state's location, and is stored and shown. */
function refuseSecretAddress(location: StateLocation): void {
  if (location.type !== "http") return;
  const secret = [location.address, location.lockAddress, location.unlockAddress]
    .flatMap((address) => [...(URL.parse(address ?? "")?.searchParams.keys() ?? [])])
    .find((name) => isSecretName(name) || /^(key|auth|code)$|sig/i.test(name));
  if (secret === undefined) return;
  const fix = "Use the backend's username and password instead";
  throw new UserError(
    `The backend's address carries "${secret}", which looks like a secret that a plan would keep. ${fix}.`,
  );
}
