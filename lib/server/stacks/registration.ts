import { z } from "zod";
import { stateLocationSchema } from "../../backends/location";
import { UserError } from "../../base/user-error";
import { variableNames } from "../../code/hcl/eval/variables/variable-text";
import { parsePolicy } from "../../surgery/policy/file";
import { action, byId, id, name, parseInput, query } from "../access/operation";
import { requireStack } from "../access/scope";
import { audit } from "../audit/record";
import { requireBackend } from "../connections/backends";
import { requireRepository } from "../connections/repositories";
import { type Stack, toJson } from "../db/client";
import { withUniqueName } from "../db/unique-name";
import { readTask, startTask } from "../jobs/tasks";
import { seal, transaction } from "../runtime";
import { enqueueScans } from "../scans/enqueue";
import { cronSchema, nextRun } from "../schedule/cron";
import { discoveryTask, subjectOf } from "./discovery";
import { deleteStacks } from "./removal";
import { labelsSchema, repositoryPath, settingsOf, stackSettingsSchema, withDepth } from "./settings";

export const startDiscovery = action(
  "administer",
  z.object({ backendId: id, repositoryId: id.optional() }),
  async (actor, input) => {
    await requireBackend(input.backendId);
    return startTask(actor, discoveryTask, input);
  },
);

export const discovery = query("administer", byId, (actor, { id }) => readTask(actor, discoveryTask, id));

const newStack = z.object({
  name,
  backendId: id,
  location: stateLocationSchema,
  repositoryId: id.optional(),
  root: repositoryPath.default(""),
  labels: labelsSchema.default(""),
  schedule: cronSchema.optional(),
  settings: stackSettingsSchema.prefault({}),
});

/** All or none. */
export const registerStacks = action(
  "administer",
  z.object({
    stacks: z.array(newStack).min(1, "Choose at least one state.").max(2000),
    scan: z.boolean().default(true),
  }),
  async (actor, { stacks, scan }) => {
    for (const backendId of new Set(stacks.map((stack) => stack.backendId))) await requireBackend(backendId);
    for (const repositoryId of new Set(stacks.flatMap((stack) => stack.repositoryId ?? [])))
      await requireRepository(repositoryId);
    const ids = await transaction(async (tx) => {
      const created: string[] = [];
      for (const { location, settings, ...stack } of stacks) {
        const subject = subjectOf(stack.backendId, location);
        const clash = await tx.stack.findFirst({ where: { OR: [{ subject }, { name: stack.name }] } });
        if (clash?.subject === subject)
          throw new UserError(`That state is already registered, as ${clash.name}.`, "conflict");
        if (clash)
          throw new UserError(`Another stack is already named “${stack.name}”. Choose a different name.`, "conflict");
        const row = await tx.stack.create({
          data: {
            ...stack,
            subject,
            workspace: location.workspace,
            location: toJson(location),
            settings: toJson(withDepth(settings)),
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
  variables: z.string().max(500_000).nullable().optional(),
});

function nextScanAt(stack: Stack, schedule: string | null | undefined): Date | null | undefined {
  if (schedule === undefined || schedule === stack.schedule) return undefined;
  if (schedule && stack.kind === "pushed")
    throw new UserError(`${stack.name} is scanned elsewhere, so it cannot have a schedule here.`);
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
    const merged = withDepth(parseInput(stackSettingsSchema, Object.fromEntries(kept)), depth);
    parsePolicy("Policy", merged.policy ?? "");
    await withUniqueName("stack", changes.name ?? stack.name, async (tx) => {
      await tx.stack.update({
        where: { id },
        data: {
          ...changes,
          settings: toJson(merged),
          nextScanAt: nextScanAt(stack, changes.schedule),
          sealedVariables: variables ? seal(variables) : variables === undefined ? undefined : null,
        },
      });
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
