/** Which stacks rely on a connection, and what an edit would do to them. */
import { holds } from "../../backends/backend";
import { type Backend, describeBackend } from "../../backends/config";
import { remoteUrl } from "../../git/remote";
import type { Account, Backend as BackendRow, Repository, Stack } from "../db/client";
import { db } from "../runtime";
import { settingsOf } from "../stacks/settings";
import { serverOf } from "../stacks/state-identity";
import { locationOf } from "../stacks/state-source";
import { clustersHostedBy } from "./cluster-hosts";
import { backendOf, type RepositoryConfig, repositoryConfigOf } from "./stored";

const NAMES_TOLD = 5;
const orderBy = { name: "asc" } as const;

function listed(stacks: Pick<Stack, "name">[]): string {
  const names = stacks.slice(0, NAMES_TOLD).map(({ name }) => name);
  const rest = stacks.length - names.length;
  return new Intl.ListFormat("en-GB").format(rest > 0 ? [...names, `${rest} more`] : names);
}

/** Those that chose the account, and those with resources in it that no other account reaches. */
export async function stacksReadWith({ id, cloud, cloudId }: Account): Promise<Stack[]> {
  const hasTwin = cloudId !== null && (await db().account.count({ where: { cloud, cloudId, id: { not: id } } })) > 0;
  const stacks = await db().stack.findMany({ where: { kind: "terraform" }, include: { tallies: true }, orderBy });
  return stacks.filter(
    (stack) =>
      Object.values(settingsOf(stack).providers).some(({ accountId }) => accountId === id) ||
      (!hasTwin && stack.tallies.some(({ account }) => account === cloudId)),
  );
}

export async function accountEditWarnings(row: Account, cloudId: string): Promise<string[]> {
  if (row.cloudId === null || row.cloudId === cloudId) return [];
  const stacks = await stacksReadWith(row);
  const inventory = await db().stack.findFirst({ where: { accountId: row.id } });
  const clusters = await clustersHostedBy(row);
  const effects = [
    ...clusters.map((name) => `The cluster ${name} signs in through it, and would go unchecked.`),
    ...(stacks.length > 0 ? [`The resources of ${listed(stacks)} would go unchecked.`] : []),
    ...(inventory ? [`${inventory.name} would list the other account’s resources.`] : []),
  ];
  const cause = `These credentials belong to ${cloudId}, and ${row.name} is ${row.cloudId}.`;
  return effects.length > 0 ? [cause, ...effects, "To keep both, add the other as an account of its own."] : [];
}

export async function backendEditWarnings(
  row: Pick<BackendRow, "id" | "sealed"> & { config: unknown },
  edited: Backend,
): Promise<string[]> {
  const before = backendOf(row);
  const stacks = await db().stack.findMany({ where: { backendId: row.id }, orderBy });
  const isHeld = ({ config }: Backend, stack: Stack): boolean => holds(config, locationOf(stack));
  const held = stacks.filter((stack) => isHeld(before, stack));
  const lost = held.filter((stack) => !isHeld(edited, stack));
  if (lost.length > 0) {
    return [`${describeBackend(edited.config)} does not hold the state of ${listed(lost)}, whose scans would fail.`];
  }
  const ownerOf = (backend: Backend): string => {
    const { config } = backend;
    if (config.type === "azurerm") return `${serverOf(backend)} ${config.storageAccount}`;
    if (config.type === "hcp") return `${serverOf(backend)} ${config.hostname} ${config.organization}`;
    return config.type === "http" ? new URL(config.address).origin : serverOf(backend);
  };
  return held.length > 0 && ownerOf(before) !== ownerOf(edited)
    ? [
        `This is another server or owner than before. Unless the same states are there, the scans of ${listed(held)} would fail.`,
      ]
    : [];
}

export async function repositoryEditWarnings(
  row: Pick<Repository, "id"> & { config: unknown },
  edited: RepositoryConfig,
): Promise<string[]> {
  const before = repositoryConfigOf(row);
  const stacks = await db().stack.findMany({ where: { repositoryId: row.id, kind: "terraform" }, orderBy });
  const following = stacks.filter((stack) => !settingsOf(stack).ref);
  const compared = (affected: Stack[], code: string): string[] =>
    affected.length > 0
      ? [
          `${listed(affected)} would be compared with ${code}. Whatever it has that was never applied would show as findings.`,
        ]
      : [];
  const address = remoteUrl(edited.remote);
  if (address !== remoteUrl(before.remote)) return compared(stacks, `the code at ${address}`);
  return edited.branch === before.branch ? [] : compared(following, `the branch ${edited.branch}`);
}
