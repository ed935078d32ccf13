import { z } from "zod";
import { action, name } from "../access/operation";
import { fieldError, Refusal } from "../access/refusal";
import { labelSchema } from "../access/roles";
import { locationByName } from "../configuration/locations";
import { backendOf } from "../connections/stored";
import { db } from "../runtime";
import { stack } from "./queries";
import { newStack, registerStacks } from "./registration";

const input = newStack.omit({ backendId: true, repositoryId: true, location: true }).extend({
  backend: name.describe("The name of a registered backend."),
  state: z
    .string()
    .trim()
    .min(1)
    .max(2048)
    .describe("The state’s whole name in its bucket or container, its path or address, or its workspace’s name."),
  workspace: name.default("default"),
  repository: name.optional().describe("The name of a registered repository."),
  labels: z.array(labelSchema).max(20).default([]),
  scan: z.boolean().default(true),
});

/** For scripts, which know things by their names and add one stack at a time. */
export const addStack = action(
  "administer",
  input,
  async (actor, { backend, repository, state, workspace, scan, ...own }) => {
    const store = await db().backend.findUnique({ where: { name: backend } });
    if (!store) throw fieldError("backend", `There is no backend named ${backend}. Add it first.`);
    const code = repository ? await db().repository.findUnique({ where: { name: repository } }) : undefined;
    if (code === null) throw fieldError("repository", `There is no repository named ${repository}. Add it first.`);

    const location = locationByName(backendOf(store).config, state, workspace);
    const stacks = [{ ...own, location, backendId: store.id, repositoryId: code?.id }];
    const { ids } = await registerStacks(actor, { stacks, scan }).catch((cause: unknown) => {
      const problem = cause instanceof Refusal && cause.details.fields?.[0];
      if (!problem) throw cause;
      const path = problem.path.replace("stacks.0.", "").replace(/^location.*/, "state");
      throw fieldError(path, problem.message, cause.code, { cause });
    });
    return stack(actor, { id: ids[0]! });
  },
);
