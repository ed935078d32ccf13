/** A revert that Terraform itself carries out: for types with no reader, and to recreate what is missing. */
import { mkdtemp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { openStore } from "../../backends/backend";
import { sha256 } from "../../secrets/encryption";
import { terraformAccess } from "../../backends/terraform-access";
import type { Json } from "../../base/json";
import { poll } from "../../base/retry";
import { UserError, isUserError } from "../../base/user-error";
import { withWorkingCopy, type WorkingCopy } from "../../readers/plan/working-copy";
import { planReader } from "../../readers/plan/reader";
import { compare } from "../../scan/compare";
import type { ComparedResource } from "../../scan/types";
import type { StackCode } from "../../stack/types";
import type { Plan as TerraformPlan } from "../../terraform/plan-json";
import { parseState } from "../../terraform/state";
import { Superseded } from "../execute/journal";
import type { Closing } from "../execute/power";
import { Halt, stale, type Run, type Success } from "../execute/run";
import { openCurrent, WAITS } from "../execute/state-lock";
import { fingerprintOf } from "../plan/fingerprint";
import { notInState, resolveTarget, stackAsPlanned, titleOf, type Planning } from "../plan/planning";
import type { Draft, Subject, SurgeryRequest, TerraformOperation } from "../plan/schema";
import { closingsOf, restart } from "./saved-plan-restart";
import { changesIn, costsIn, subjectsOf } from "./saved-plan-subjects";

export async function draftSavedPlan(planning: Planning, targets: SurgeryRequest["targets"]): Promise<Draft> {
  const { id, state, vault } = planning;
  const addresses = targets.map(({ target }) => resolveTarget(state, target));
  const absent = addresses.find((address) => !state.instances.has(address));
  if (absent) throw notInState(state, absent);
  return withTerraform(planning, async (copy, code) => {
    const { file, plan } = await planFor(copy, addresses);
    const { subjects, costs } = await examine(planning, code, plan);
    if (subjects.length === 0) throw new UserError(`Terraform plans no change to ${addresses.join(", ")}.`, "conflict");
    const saved = await readFile(file);
    await vault.put(id, "saved-plan", saved);
    const unasked = subjects.filter(({ address }) => !addresses.some((asked) => asked === address));
    return {
      title: titleOf(
        subjects.every(({ action }) => action === "create") ? "Recreate" : "Revert",
        subjects.map((subject) => (subject.action === "create" ? { ...subject, changes: [] } : subject)),
      ),
      subjects,
      operation: {
        type: "terraform",
        commit: code.configuration.tree.commit,
        digest: sha256(saved),
        serial: state.serial,
        fingerprint: await fingerprintOf(changesIn(plan), id),
      },
      effects: ["Applies exactly this saved plan with the stack's own binary, which also updates the state."],
      warnings: [
        ...subjects.flatMap(({ address, action }) => {
          if (action === "create") return [`${address} is created anew. Data that it held does not come back.`];
          return action === "delete" || action === "replace"
            ? [`${address} is destroyed${action === "replace" ? " and created again" : ""}.`]
            : [];
        }),
        ...costs,
        ...unasked.map(({ address }) => `${address} changes too, because a target depends on it.`),
        ...(targets.some(({ fields }) => fields?.length)
          ? ["A saved plan repairs every field of a resource, not only the chosen ones."]
          : []),
      ],
    };
  });
}

export async function executeSavedPlan(run: Run, operation: TerraformOperation): Promise<Success> {
  const { plan, stack, vault } = run;
  const store = await openStore(stack.source);
  const wasBegun = run.entries.some(({ step }) => step === "apply");
  if (!wasBegun) await run.step("check", "Check that the state, the code and the cloud are as approved");
  const isFree = async () => !(await store.status()).locked || undefined;
  if (!(await poll(isFree, { ...WAITS, withinMs: run.lockTimeoutMs }))) {
    const advice = wasBegun ? 'If the interrupted apply left it, use "terraform force-unlock", then run' : "Run";
    throw new Halt("timed-out", `The state is locked. ${advice} the plan again.`, true);
  }
  const { state, stored } = await openCurrent(run, await store.read());
  const addresses = plan.subjects.map(({ address }) => address);
  if (!wasBegun && state.serial !== operation.serial)
    throw stale("the state has been written since, which voids a saved plan");

  const planning: Planning = { id: plan.id, stack, state, vault, access: "write" };
  return withTerraform(planning, async (copy, code) => {
    if (!wasBegun) {
      if (code.configuration.tree.commit !== operation.commit) throw stale("the code has moved to another commit");
      // Terraform itself would apply a saved plan whatever has happened in the cloud since.
      const fresh = (await planFor(copy, addresses)).plan;
      if ((await fingerprintOf(changesIn(fresh), plan.id)) !== operation.fingerprint) {
        throw stale("the cloud or the code is no longer as the saved plan found it");
      }
      // These credentials may not be the ones that made the plan.
      const { subjects, resources } = await examine(planning, code, fresh);
      const closings = await closingsOf(subjects, resources);
      await run.step("backup", `Back up the state at serial ${state.serial}`);
      await vault.put(plan.id, "state", stored.bytes);
      await apply(run, copy, operation, closings).catch(async (error: unknown) => {
        if (!(error instanceof Superseded)) await restart(run, planning);
        throw error;
      });
    } else await restart(run, planning);
    await run.cleanupStep("verify", "Plan again, to see that nothing is left");
    const left = changesIn((await planFor(copy, addresses)).plan).map(({ address }) => address);
    if (left.length === 0)
      return { message: "Terraform applied the saved plan, and now plans no change to those resources." };
    const did = wasBegun ? "The apply was interrupted" : "The plan was applied";
    throw new Halt(
      "failed",
      `${did}, and Terraform still plans to change ${left.join(", ")}. Scan to see where it stands.`,
      false,
    );
  });
}

async function examine(
  planning: Planning,
  code: StackCode,
  plan: TerraformPlan,
): Promise<{ subjects: Subject[]; costs: string[]; resources: ComparedResource[] }> {
  const { state, access } = planning;
  const options = { access, isPlanTargeted: true };
  const comparison = await compare(stackAsPlanned(planning, code), planReader(plan), undefined, options);
  const subjects = subjectsOf(plan, comparison, state);
  return { subjects, costs: costsIn(subjects, comparison), resources: comparison.resources };
}

async function apply(run: Run, copy: WorkingCopy, { digest }: TerraformOperation, closings: Closing[]): Promise<void> {
  const saved = await run.vault.get(run.plan.id, "saved-plan");
  if (!saved || sha256(saved) !== digest)
    throw stale("the saved plan is not here, or is not the one that was approved");
  const file = join(copy.scratch, "approved.tfplan");
  await writeFile(file, saved, { mode: 0o600 });
  await run.step("apply", "Apply the saved plan", { closings } as Json);
  try {
    await copy.apply("-no-color", `-lock-timeout=${Math.ceil(run.lockTimeoutMs / 1000)}s`, file);
  } catch (error) {
    // Terraform leaves this file when it has changed the cloud and then cannot save the state.
    const rescued = (await readdir(copy.scratch, { recursive: true })).find(
      (path) => basename(path) === "errored.tfstate",
    );
    if (rescued) {
      await run.vault.put(run.plan.id, "unsaved-state", await readFile(join(copy.scratch, rescued)));
      run.remark(
        'The state that Terraform could not save is kept as this surgery\'s backup: "terraform state push" it.',
      );
    }
    throw isUserError(error) ? new Halt("failed", error.message, false, { cause: error }) : error;
  }
}

function planFor(copy: WorkingCopy, addresses: string[]): Promise<{ file: string; plan: TerraformPlan }> {
  return copy.plan("-lock=false", ...addresses.map((address) => `-target=${address}`));
}

async function withTerraform<T>(
  { stack, state, access }: Planning,
  use: (copy: WorkingCopy, code: StackCode) => Promise<T>,
) {
  const code = await stack.code("deployed");
  if (!code) throw new UserError("A saved plan needs the stack's code. Pair the stack with a repository folder.");
  const { location } = stack.source;
  if (location.type === "hcp") throw new UserError("HCP Terraform makes and applies its own plans. Start a run there.");
  const { settings, ...runner } = await stack.terraform(access);
  const folder = await mkdtemp(join(tmpdir(), "suture-backend-"));
  try {
    const reach = settings ? { settings, env: {} } : await terraformAccess(stack.source, folder);
    const backend = location.type === "local" ? { path: location.path } : { config: reach.settings };
    return await withWorkingCopy(
      { ...runner, env: { ...runner.env, ...reach.env }, code, state, backend },
      async (copy) => {
        // Against any other state, Terraform would plan to create everything again.
        const pulled = await copy.run("state", "pull");
        if (pulled.length > 0 && parseState(pulled).lineage === state.lineage) return use(copy, code);
        throw new UserError(
          "The code's backend block does not lead Terraform to this stack's state. Complete the block.",
        );
      },
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
