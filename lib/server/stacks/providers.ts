import { readState } from "../../backends/backend";
import { stateLocationSchema } from "../../backends/location";
import { action, byId, query } from "../access/operation";
import { requireStack } from "../access/scope";
import { requireBackend } from "../connections/backends";
import { backendOf } from "../connections/stored";
import { readTask, startTask, type TaskKind } from "../jobs/tasks";
import { db } from "../runtime";
import { type DiscoveredState, describeProviders } from "./discovery";

export const providersTask: TaskKind<{ id: string }, DiscoveredState["providers"]> = {
  name: "providers",
  async run({ id }) {
    const { backendId, location } = await db().stack.findUniqueOrThrow({ where: { id } });
    if (!backendId) return [];
    const { state } = await readState({
      backend: backendOf(await requireBackend(backendId)),
      location: stateLocationSchema.parse(location),
    });
    return describeProviders(state);
  },
};

/** Reads the stack's state for the provider configurations that it uses. */
export const startReadingProviders = action("administer", byId, async (actor, { id }) =>
  startTask(actor, providersTask, { id: (await requireStack(actor, "administer", id)).id }),
);

export const stackProviders = query("administer", byId, (actor, { id }) => readTask(actor, providersTask, id));
