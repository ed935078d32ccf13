import { readState } from "../../backends/backend";
import { matchBlock } from "../../backends/block/state-source";
import { stateLocationSchema, type StateLocation } from "../../backends/location";
import { UserError, isUserError } from "../../base/user-error";
import type { BranchTarget } from "../../git/branch";
import { remoteUrl } from "../../git/remote";
import { forgeOf } from "../../git/web-url";
import { registeredAccounts } from "../../stack/connect";
import type { StackCode } from "../../stack/types";
import { parsePolicy } from "../../surgery/policy/file";
import type { PolicyRules } from "../../surgery/policy/rules";
import type { SurgeryStack } from "../../surgery/stack";
import { openAccounts } from "../connections/account-sessions";
import { backendOf, remoteOf, repositoryConfigOf } from "../connections/stored";
import type { Repository, Stack, Surgery } from "../db/client";
import { db, unseal } from "../runtime";
import { runnerFor } from "../scans/deep-runner";
import { readSetting } from "../settings/store";
import { ownedByNeighbours } from "../stacks/neighbours";
import { openCode, rootFolder, variablesOf } from "../stacks/open-stack";
import { settingsOf } from "../stacks/settings";

/**
 * It reads neither the state nor insists on the code, so that an interrupted surgery can be settled and its lock
 * freed whatever has become of them. `planned` is where the state was when the plan was made.
 */
export async function openSurgeryStack(
  surgery: Surgery,
  planned?: StateLocation,
): Promise<SurgeryStack & { close(): void }> {
  const stack = await db().stack.findUniqueOrThrow({
    where: { id: surgery.stackId },
    include: { backend: true, repository: true, memory: true },
  });
  const { backend, repository, memory } = stack;
  if (!backend) throw new UserError(`${stack.name} has no state that Suture can reach.`);
  const settings = settingsOf(stack);
  const codes = new Map<string | undefined, Promise<StackCode>>();
  const code: SurgeryStack["code"] = async (purpose) => {
    if (!repository) return undefined;
    const ref = purpose === "editing" && settings.ref ? repositoryConfigOf(repository).branch : undefined;
    if (!codes.has(ref)) codes.set(ref, openCode(stack, repository, ref));
    return codes.get(ref);
  };

  const stored = stateLocationSchema.parse(stack.location);
  const location = await code("deployed").then(
    (deployed) =>
      (repository &&
        matchBlock(deployed?.configuration.backend, stored, { dir: rootFolder(repository, stack.root) })) ??
      stored,
    (error: unknown) => (planned && isUserError(error) ? planned : Promise.reject(error)),
  );
  const source = { backend: backendOf(backend), location };
  const accounts = { read: await openAccounts("read"), write: await openAccounts("write") };
  const everywhere = (await readSetting("surgery"))?.value.policy;

  return {
    name: stack.name,
    source,
    code,
    memory: unseal<string>(memory?.sealed),
    others: async () => ownedByNeighbours(stack.id, (await readState(source)).state),
    connect: (access) => registeredAccounts(accounts[access].accounts, settings.providers),
    neighbours: () => neighboursOf(stack),
    branchTarget: () => branchTargetOf(repository!, surgery),
    async terraform(access) {
      if (settings.deepScan) return runnerFor(stack, (await readState(source)).state, access);
      throw new UserError(
        `A saved plan runs the repository's code, so an admin must turn on deep scan for ${stack.name} first.`,
        "forbidden",
      );
    },
    rules: () =>
      combine(settings.allowUnlockedWrites, [
        parsePolicy("The server's policy", everywhere ?? ""),
        parsePolicy("The stack's policy", settings.policy ?? ""),
      ]),
    close: () => Object.values(accounts).forEach((each) => each.close()),
  };
}

function combine(allowUnlocked: boolean, all: PolicyRules[]): PolicyRules {
  return {
    allowUnlocked,
    protected: all.flatMap((rules) => rules.protected ?? []),
    freeze: all.flatMap((rules) => rules.freeze ?? []),
    rego: all.flatMap((rules) => rules.rego ?? []),
  };
}

async function neighboursOf({ id, repositoryId }: Stack): ReturnType<SurgeryStack["neighbours"]> {
  const stacks = await db().stack.findMany({
    where: { repositoryId, kind: "terraform", id: { not: id } },
    orderBy: { name: "asc" },
  });
  return stacks.map((other) => ({
    name: other.name,
    dir: other.root || ".",
    workspace: other.workspace,
    variables: variablesOf(other),
  }));
}

async function branchTargetOf(repository: Repository, { requesterId, requestedBy }: Surgery): Promise<BranchTarget> {
  const remote = remoteOf(repository);
  const url = remoteUrl(remote.config);
  const [forge, token] = [forgeOf(url), remote.secrets?.token];
  const requester = await db().user.findUnique({ where: { id: requesterId } });
  return {
    author: { name: requester?.name ?? requestedBy, email: requester?.email ?? "suture@localhost" },
    push: { url, remote },
    changeRequest: forge && token ? { forge, token, base: repositoryConfigOf(repository).branch } : undefined,
  };
}
