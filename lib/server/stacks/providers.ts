import { readState } from "../../backends/backend";
import { action, byId, query } from "../access/operation";
import { requireStack } from "../access/scope";
import { readTask, startTask, type TaskKind } from "../jobs/tasks";
import { db } from "../runtime";
import { type DiscoveredState, describeProviders } from "./discovery";
import { sourceOf } from "./state-source";

export const providersTask: TaskKind<{ id: string }, DiscoveredState["providers"]> = {
  name: "providers",
  async run({ id }) {
    const stack = await db().stack.findUniqueOrThrow({ where: { id }, include: { backend: true } });
    return stack.backend ? describeProviders((await readState(sourceOf(stack))).state) : [];
  },
};

/** Reads the stack's state for the provider configurations that it uses. */
export const startReadingProviders = action("administer", byId, async (actor, { id }) =>
  startTask(actor, providersTask, { id: (await requireStack(actor, "administer", id)).id }),
);

export const stackProviders = query("administer", byId, (actor, { id }) => readTask(actor, providersTask, id));
