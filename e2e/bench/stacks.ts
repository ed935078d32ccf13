import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { tempRepository, terraformIn } from "../support";
import { rootModule, SERVICE_MODULE } from "./code";

export const SERVICES = 50;

/** One service in ten, so that scans trace and blame. */
export const hasDrifted = (service: number) => service % 10 === 1;

function stackOf(name: string, first: number, end: number, { hasVpc = false, copies = 1 } = {}) {
  const services = [...Array(end).keys()].slice(first);
  const resources = services.length * copies * 10 + Number(hasVpc);
  return { name, first, end, hasVpc, copies, resources, drifted: services.filter(hasDrifted).length * copies };
}

export type Stack = ReturnType<typeof stackOf>;

export const WHOLE = stackOf("whole", 0, SERVICES, { hasVpc: true });
export const TEN = stackOf("ten", 1, 2);
export const LARGE = stackOf("large", 0, SERVICES, { hasVpc: true, copies: 10 });
/** Of 20 and 30 resources by turns. */
export const TWENTY = Array.from({ length: 20 }, (_, at) =>
  stackOf(`part-${at}`, Math.floor(at * 2.5), Math.floor((at + 1) * 2.5)),
);
export const STACKS = [WHOLE, TEN, LARGE, ...TWENTY];

/** A repository with a folder and a lock file for each stack. Resolves to its path. */
export async function commitStacks(vpcId: string, env?: Record<string, string>): Promise<string> {
  const repository = await tempRepository({ "modules/service/main.tf": SERVICE_MODULE });
  for (const { name, first, end, hasVpc, copies } of STACKS)
    await repository.write(rootModule(name, first, end, hasVpc ? undefined : vpcId, copies));
  await terraformIn(join(repository.path, TEN.name), { env }).init("-backend=false");
  const lock = await readFile(join(repository.path, TEN.name, ".terraform.lock.hcl"));
  const locks = STACKS.map(({ name }) => [`${name}/.terraform.lock.hcl`, lock]);
  await repository.commit("Add the stacks", Object.fromEntries(locks));
  return repository.path;
}
