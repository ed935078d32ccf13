import { readState } from "../../backends/backend";
import { matchBlock } from "../../backends/block/state-source";
import type { StateLocation } from "../../backends/location";
import { isUserError, UserError } from "../../base/user-error";
import { registeredAccounts } from "../../stack/connect";
import { takeSnapshot } from "../../stack/snapshot";
import type { Neighbour, Snapshot, Stack, StackCode } from "../../stack/types";
import { openAccounts } from "../connections/account-sessions";
import { repositoryConfigOf } from "../connections/stored";
import type { Stack as StackRow } from "../db/client";
import { codeOfRequest } from "../reviews/branch-commit";
import { db, unseal } from "../runtime";
import { runnerFor } from "../scans/deep-runner";
import { otherAdoptions } from "../surgeries/other-adoptions";
import { branchTargetOf, type Requester } from "./branch-target";
import { ownedByNeighbours } from "./neighbours";
import { openCode, rootFolder, variablesOf } from "./open-code";
import { policiesOf } from "./policies";
import { settingsOf } from "./settings";
import { sourceOf } from "./state-source";

interface Options {
  /** Of the surgery that the stack is opened for. */
  requester?: Requester;
  /**
   * Where the state was when a plan was made. With it, the stack opens even if its code cannot be read, so that an
   * interrupted surgery can be settled and its lock freed.
   */
  plannedLocation?: StateLocation;
  /** Takes the place of the deployed ref, which may move while a review runs. */
  deployedCommit?: string;
  /** When the scan was queued. */
  requestedAt?: Date;
  /** The code as an earlier scan loaded it, which spares the fetch. */
  deployed?: StackCode;
  onProgress?: (text: string) => void;
}

/** A registered stack, for a scan or a surgery. */
export async function openStack(
  id: string,
  { requester, plannedLocation, deployedCommit, requestedAt, deployed: loaded, onProgress }: Options = {},
): Promise<Stack> {
  const row = await db().stack.findUniqueOrThrow({
    where: { id },
    include: { backend: true, repository: true, memory: true },
  });
  const { name, backend, repository } = row;
  if (!backend) throw new UserError(`${name} has no state that Suture can read.`);
  const settings = settingsOf(row);
  const codes = new Map<string | undefined, Promise<StackCode>>();
  if (loaded) codes.set(undefined, Promise.resolve(loaded));
  let ofRequest: Promise<StackCode> | undefined;
  const code: Stack["code"] = async (purpose) => {
    if (!repository) return undefined;
    if (purpose === "editing" && requester?.reviewId)
      return (ofRequest ??= codeOfRequest(requester.reviewId, id, stack));
    const ref = purpose === "editing" && settings.ref ? repositoryConfigOf(repository).branch : deployedCommit;
    if (!codes.has(ref)) codes.set(ref, openCode(row, repository, ref));
    return codes.get(ref);
  };

  const stored = sourceOf(row);
  // How a state is locked is written in the code, and may have changed since the stack was registered.
  const declared = await code("deployed").then(
    (deployed) =>
      deployed &&
      matchBlock(deployed.configuration.backend, stored.location, { dir: rootFolder(repository!, row.root) }),
    (error: unknown) => (plannedLocation && isUserError(error) ? plannedLocation : Promise.reject(error)),
  );
  const source = { ...stored, location: declared ?? stored.location };
  const accounts = { read: await openAccounts("read"), write: await openAccounts("write") };
  let snapshot: Promise<Snapshot> | undefined;

  const stack: Stack = {
    name,
    source,
    code,
    snapshot: () => (snapshot ??= takeSnapshot(source)),
    connect: (access) => registeredAccounts(accounts[access].accounts, settings.providers),
    memory: unseal<string>(row.memory?.sealed),
    others: (state, onGap, asOf) => ownedByNeighbours(id, state, onGap, asOf === "request" ? requestedAt : undefined),
    adoptions: (planId) => otherAdoptions(id, planId),
    providers: async () => (await import("./provider-hosting")).providerHosting(settings.readSecrets, onProgress),
    isQuick: settings.depth === "quick",
    async terraform(access) {
      if (settings.depth === "deep")
        return runnerFor(row, (await readState(source)).state, access, await code("deployed"));
      throw new UserError(
        `A saved plan runs the repository's code, so an admin must set the depth of ${name} to deep first.`,
        "forbidden",
      );
    },
    neighbours: () => neighboursOf(row),
    branchTarget: () => branchTargetOf(repository!, requester),
    policies: await policiesOf(row),
    close: () => Object.values(accounts).forEach((each) => each.close()),
  };
  return stack;
}

async function neighboursOf({ id, repositoryId }: StackRow): Promise<Neighbour[]> {
  const stacks = await db().stack.findMany({
    where: { repositoryId, kind: "terraform", id: { not: id } },
    orderBy: { name: "asc" },
  });
  return stacks.map((other) => ({
    name: other.name,
    dir: other.root || ".",
    workspace: other.workspace,
    variables: variablesOf(other),
    open: () => openStack(other.id),
  }));
}
