import type { Access } from "../../clouds";
import type { InstallerOptions } from "../../providers/install/types";
import { ambientAccounts } from "../connect";
import type { ProviderHosting, Stack } from "../types";
import type { LocalOptions } from "./code";
import { otherStatesReader } from "./neighbours";

/** What the stacks of one run have in common: cloud sessions with their listings, providers, and other states. */
export interface Shared extends Pick<Stack, "connect" | "providers" | "close"> {
  otherStates: ReturnType<typeof otherStatesReader>;
}

export interface Sharing {
  signal?: AbortSignal;
  onDownload?: InstallerOptions["onProgress"];
}

export function openShared(options: LocalOptions, { signal, onDownload }: Sharing = {}): Shared {
  const accounts = new Map<Access, ReturnType<typeof ambientAccounts>>();
  let hosting: Promise<ProviderHosting> | undefined;
  return {
    connect(access) {
      if (!accounts.has(access)) accounts.set(access, ambientAccounts({ access, signal }));
      return accounts.get(access)!.connect;
    },
    providers: () =>
      (hosting ??= import("./provider-hosting").then(({ localProviderHosting }) =>
        localProviderHosting(options, onDownload),
      )),
    otherStates: otherStatesReader(),
    close() {
      accounts.forEach((each) => each.close());
      hosting?.then(({ pool }) => pool.close()).catch(() => {});
    },
  };
}
