import { resolve } from "node:path";
import { takeSnapshot } from "../snapshot";
import type { Snapshot, Stack, StackCode } from "../types";
import { branchTargetOf } from "./branch-target";
import { cacheFolder, type LocalOptions, openLocalCode, stackNameOf } from "./code";
import { unitOutputs } from "./dependency-outputs";
import { locateState } from "./locate-state";
import { type OtherStates, otherWorkspaces } from "./neighbours";
import { openShared, type Shared, type Sharing } from "./shared";

export interface LocalStack extends Stack {
  code(purpose: "deployed" | "editing"): Promise<StackCode>;
  /** The workspace that was in effect, whether a flag, a variable or the folder chose it. */
  workspace?: string;
  otherStates(): Promise<OtherStates>;
}

interface Opening extends Sharing {
  /** Its owner closes it. Without it, the stack has its own. */
  shared?: Shared;
  /** In place of the code that is in the folder. */
  code?: StackCode;
}

/** A folder's stack, with the state that its backend block names and the caller's own credentials. */
export async function openLocalStack(
  path: string,
  options: LocalOptions = {},
  { code: given, shared: lent, ...sharing }: Opening = {},
): Promise<LocalStack> {
  const opened = given ?? (await openLocalCode(path, options));
  const { source, block } = locateState(path, options, opened);
  const code = { ...opened, workspace: source.location.workspace, dependencyOutputs: unitOutputs(opened) };
  const { dir, tree } = code.configuration;
  const name = stackNameOf(code);
  const shared = lent ?? openShared(options, sharing);
  let snapshot: Promise<Snapshot> | undefined;
  let others: Promise<OtherStates> | undefined;
  const otherStates = (): Promise<OtherStates> => (others ??= shared.otherStates(source));
  return {
    name,
    source,
    workspace: opened.workspace,
    code: async () => code,
    snapshot: () => (snapshot ??= takeSnapshot(source)),
    connect: shared.connect,
    otherStates,
    async others(_, onGap) {
      const { owned, unreadStates } = await otherStates();
      if (unreadStates.length > 0) onGap?.(`These could not be read: ${unreadStates.slice(0, 5).join(", ")}.`);
      return owned;
    },
    providers: shared.providers,
    terraform: async () => ({ env: process.env, cacheDir: cacheFolder(), settings: block?.config ?? {} }),
    async neighbours() {
      const workspaces = await otherWorkspaces(source, block, resolve(path));
      return workspaces.map((workspace) => ({ name: `${name} (${workspace})`, dir, workspace }));
    },
    branchTarget: () => branchTargetOf(tree.repository!),
    close: lent ? () => {} : shared.close,
  };
}
