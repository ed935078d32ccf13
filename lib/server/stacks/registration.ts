import { z } from "zod";
import { holds } from "../../backends/backend";
import { type Backend, describeBackend } from "../../backends/config";
import { describeLocation, stateLocationSchema } from "../../backends/location";
import { isUserError } from "../../base/user-error";
import { variableNames } from "../../code/hcl/eval/variables/variable-text";
import { parsePolicy } from "../../surgery/policy/file";
import { action, byId, id, name, parseInput, query } from "../access/operation";
import { checkField, fieldError } from "../access/refusal";
import { requireStack } from "../access/scope";
import { audit } from "../audit/record";
import { requireBackend } from "../connections/backends";
import { requireRepository } from "../connections/repositories";
import { backendOf } from "../connections/stored";
import { type Stack, toJson } from "../db/client";
import { withUniqueName } from "../db/unique-name";
import { readTask, startTask } from "../jobs/tasks";
import { reviewAgainAfterEdit } from "../reviews/queue";
import { db, seal, transaction } from "../runtime";
import { enqueueScans } from "../scans/enqueue";
import { cronSchema, nextRun } from "../schedule/cron";
import { discoveryTask, subjectOf } from "./discovery";
import { deleteStacks } from "./removal";
import {
  labelsSchema,
  repositoryPath,
  settingsOf,
  type StackSettings,
  stackSettingsSchema,
  withDepth,
} from "./settings";
import { stacksByState, stateIdentity } from "./state-identity";

export const startDiscovery = action(
  "administer",
  z.object({ backendId: id, repositoryId: id.optional() }),
  async (actor, input) => {
    await requireBackend(input.backendId);
    return startTask(actor, discoveryTask, input);
  },
);

export const discovery = query("administer", byId, (actor, { id }) => readTask(actor, discoveryTask, id));

const variableText = z
  .string()
  .max(500_000)
  .superRefine((text, context) => {
    try {
      variableNames(text);
    } catch (error) {
      if (!isUserError(error)) throw error;
      context.addIssue(error.message);
    }
  })
  .describe("tfvars or TF_VAR_ lines. Each is secret unless `settings.plainVariables` names it.");

/** `stored` are the choices that the stack has already, which may name an account that was removed. */
async function checkSettings(
  { policy, providers }: Pick<StackSettings, "policy" | "providers">,
  path: string,
  stored?: StackSettings,
): Promise<void> {
  await checkField(`${path}.policy`, () => parsePolicy("Policy", policy ?? ""));
  for (const [key, { accountId }] of Object.entries(providers)) {
    if (!accountId || accountId === stored?.providers[key]?.accountId) continue;
    if (!(await db().account.count({ where: { id: accountId } })))
      throw fieldError(`${path}.providers`, `The account chosen for ${key} does not exist. Choose another.`);
  }
}

export const newStack = z.object({
  name,
  backendId: id,
  location: stateLocationSchema,
  repositoryId: id.optional(),
  root: repositoryPath.default(""),
  labels: labelsSchema.default(""),
  schedule: cronSchema.optional(),
  settings: stackSettingsSchema.prefault({}),
  variables: variableText.optional(),
});

/** All or none. */
export const registerStacks = action(
  "administer",
  z.object({
    stacks: z.array(newStack).min(1, "Choose at least one state.").max(2000),
    scan: z.boolean().default(true),
  }),
  async (actor, { stacks, scan }) => {
    const backends = new Map<string, Backend>();
    for (const id of new Set(stacks.map((stack) => stack.backendId)))
      backends.set(id, backendOf(await requireBackend(id)));
    for (const repositoryId of new Set(stacks.flatMap((stack) => stack.repositoryId ?? [])))
      await requireRepository(repositoryId);
    const holders = new Map<string, { name: string }>(await stacksByState());
    for (const [index, { name, backendId, location, settings }] of stacks.entries()) {
      const [backend, path] = [backends.get(backendId)!, `stacks.${index}`];
      if (!holds(backend.config, location)) {
        throw fieldError(
          `${path}.location`,
          `${describeLocation(location)} is outside the backend ${describeBackend(backend.config)}.`,
        );
      }
      const state = stateIdentity(backend, location);
      const holder = holders.get(state);
      if (holder)
        throw fieldError(`${path}.location`, `That state is already registered, as ${holder.name}.`, "conflict");
      holders.set(state, { name });
      await checkSettings(settings, `${path}.settings`);
    }
    const ids = await transaction(async (tx) => {
      const created: string[] = [];
      for (const [index, { location, settings, variables, ...stack }] of stacks.entries()) {
        const subject = subjectOf(stack.backendId, location);
        const clash = await tx.stack.findFirst({ where: { OR: [{ subject }, { name: stack.name }] } });
        if (clash?.subject === subject)
          throw fieldError(
            `stacks.${index}.location`,
            `That state is already registered, as ${clash.name}.`,
            "conflict",
          );
        if (clash)
          throw fieldError(
            `stacks.${index}.name`,
            `Another stack is already named “${stack.name}”. Choose a different name.`,
            "conflict",
          );
        const row = await tx.stack.create({
          data: {
            ...stack,
            subject,
            workspace: location.workspace,
            location: toJson(location),
            settings: toJson(withDepth(settings)),
            sealedVariables: variables ? seal(variables) : null,
          },
        });
        if (row.schedule)
          await tx.stack.update({ where: { id: row.id }, data: { nextScanAt: nextRun(row.schedule, row.id) } });
        await audit(tx, actor, "stack.added", row, { root: row.root, labels: row.labels });
        created.push(row.id);
      }
      return created;
    });
    if (scan) await enqueueScans(ids, { trigger: "onboarding", requestedBy: actor.name });
    return { ids };
  },
);

/** What is left out stays as it is; null clears. */
const stackChanges = z.object({
  id,
  name: name.optional(),
  repositoryId: id.nullable().optional(),
  root: repositoryPath.optional(),
  workspace: name.optional(),
  labels: labelsSchema.optional(),
  schedule: cronSchema.nullable().optional(),
  settings: z.record(z.string(), z.unknown()).optional(),
  variables: variableText.nullable().optional(),
});

function nextScanAt(stack: Stack, schedule: string | null | undefined): Date | null | undefined {
  if (schedule === undefined || schedule === stack.schedule) return undefined;
  if (schedule && stack.kind === "pushed")
    throw fieldError("schedule", `${stack.name} is scanned elsewhere, so it cannot have a schedule here.`);
  return schedule === null ? null : nextRun(schedule, stack.id);
}

export const updateStack = action(
  "administer",
  stackChanges,
  async (actor, { id, variables, settings, ...changes }) => {
    const stack = await requireStack(actor, "administer", id);
    if (changes.repositoryId) await requireRepository(changes.repositoryId);
    const names = variables ? variableNames(variables) : undefined;
    const { depth, ...before } = settingsOf(stack);
    const kept = Object.entries({ ...before, ...settings }).filter(([, value]) => value !== null);
    const merged = withDepth(parseInput(stackSettingsSchema, Object.fromEntries(kept), "settings"), depth);
    await checkSettings(merged, "settings", settingsOf(stack));
    // A name that is pasted again later starts as a secret.
    if (variables !== undefined) merged.plainVariables = merged.plainVariables.filter((name) => names?.includes(name));
    await withUniqueName("stack", changes.name ?? stack.name, async (tx) => {
      const edited = await tx.stack.update({
        where: { id },
        data: {
          ...changes,
          settings: toJson(merged),
          nextScanAt: nextScanAt(stack, changes.schedule),
          sealedVariables: variables ? seal(variables) : variables === undefined ? undefined : null,
        },
      });
      await reviewAgainAfterEdit(tx, stack, edited);
      await audit(tx, actor, "stack.changed", stack, {
        ...changes,
        variables: names,
        before: settingsOf(stack),
        after: merged,
      });
    });
  },
);

/** The state and the cloud are not touched. */
export const removeStack = action("administer", byId, async (actor, { id }) => {
  await requireStack(actor, "administer", id);
  await transaction((tx) => deleteStacks(tx, actor, { id }));
});
