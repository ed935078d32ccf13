import { SYSTEM } from "../../../lib/server/access/roles";
import { taskJob } from "../../../lib/server/jobs/tasks";
import * as use from "../../../lib/server/registry";
import { discoveryTask } from "../../../lib/server/stacks/discovery";
import { runDue } from "../server/installation";

/** Registers a backend and a repository, and confirms every pair as it is suggested. */
export async function discoverAndRegister(backend: any, path: string) {
  const { id: backendId } = await use.saveBackend(SYSTEM, backend);
  const config = { remote: { kind: "local" as const, path }, branch: "main" };
  const { id: repositoryId } = await use.saveRepository(SYSTEM, { name: "infra", config });
  const task = await use.startDiscovery(SYSTEM, { backendId, repositoryId });
  await runDue(taskJob([discoveryTask]));
  const { result, error } = await use.discovery(SYSTEM, task);
  if (!result) throw new Error(error!);
  const stacks = result.states.map(({ name, location, root, varFiles }) => {
    return { name, location, root, backendId, repositoryId: root && repositoryId, settings: { varFiles } };
  });
  const { ids } = await use.registerStacks(SYSTEM, { stacks });
  return result.states.map((state, index) => ({ ...state, id: ids[index]! }));
}
