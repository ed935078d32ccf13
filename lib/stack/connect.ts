import { UserError } from "../base/user-error";
import {
  type Access,
  type Account,
  type AccountConfig,
  ambientAccount,
  type Cloud,
  CLOUD_LABELS,
  cloudModule,
  type CloudSession,
  openSession,
} from "../clouds";
import { otherAccountFor } from "./other-provider-pairing";
import { recognizedAmong } from "./recognition";
import type { Connection, Connector, ProviderUse } from "./types";

export interface RegisteredAccount {
  id: string;
  name: string;
  cloud: Cloud;
  /** The cloud's own id for it, where that is known; it saves asking every account who it is. */
  cloudId?: string | null;
  regions: string[];
  /** For the cloud `other`. `revision` differs after any edit. */
  other?: { source: string; place: Record<string, string>; revision: string };
  /** The same session on every call. */
  session(): CloudSession;
}

/** By provider key. A null account leaves that provider's resources out. */
export type ProviderChoices = Record<string, { accountId: string | null; region?: string }>;

/** Uses the chosen account, else the one that the state's ARNs name, else the only one of that cloud. */
export function registeredAccounts(accounts: RegisteredAccount[], choices: ProviderChoices = {}): Connector {
  return async (use) => {
    const choice = Object.hasOwn(choices, use.key) ? choices[use.key] : undefined;
    if (choice?.accountId === null) return { skipped: `The stack's settings leave out the provider ${use.key}.` };
    if (use.cloud === "other") return otherConnection(use, accounts, choices);
    const account = await accountFor(use, accounts, choices);
    if (!account) {
      const label = CLOUD_LABELS[use.cloud];
      const fix = use.account ? `Add the ${label} account ${use.account}` : `Add a ${label} account`;
      const message = `The provider ${use.key} is not mapped to an account. ${fix}, or choose one for this stack.`;
      if (use.usages && !choice && !accounts.some(({ cloud }) => cloud === use.cloud)) return { skipped: message };
      throw new UserError(message);
    }
    const region = choice?.region ?? use.region ?? (account.regions.length === 1 ? account.regions[0] : undefined);
    return { session: account.session(), chosen: choice !== undefined, region };
  };
}

/** A choice does not vouch for it: nothing has checked where its settings lead. */
function otherConnection(use: ProviderUse, accounts: RegisteredAccount[], choices: ProviderChoices): Connection {
  const account = otherAccountFor(use, accounts, choices);
  if ("why" in account) return { skipped: account.why };
  return { session: account.session(), revision: JSON.stringify([account.id, account.other!.revision, use.place]) };
}

export async function accountFor(
  use: ProviderUse,
  accounts: RegisteredAccount[],
  choices: ProviderChoices,
): Promise<RegisteredAccount | undefined> {
  const candidates = accounts.filter(({ cloud }) => cloud === use.cloud);
  if (Object.hasOwn(choices, use.key)) return candidates.find(({ id }) => id === choices[use.key]!.accountId);
  if (use.usages && candidates.length > 1) return recognizedAmong(candidates, use.usages());
  if (!use.account) return candidates.length === 1 || serveAlike(candidates, use) ? candidates[0] : undefined;
  const known = candidates.filter(({ cloudId }) => cloudId === use.account);
  if (known.length > 0) return known.find(({ regions }) => regions.includes(use.region ?? "")) ?? known[0];
  const unasked = candidates.filter(({ cloudId }) => !cloudId);
  // With one candidate, its own error says more than "not mapped" would.
  if (unasked.length === 1 && candidates.length === 1) return unasked[0];
  for (const account of unasked) if (await isAccount(account.session(), use.account)) return account;
  return undefined;
}

export function isAboveAccounts({ cloud, key }: ProviderUse): boolean {
  return key.replace(/^(module\.[^.]+\.)+/, "").split(".")[0] === cloudModule(cloud).aboveAccounts?.provider;
}

function serveAlike(accounts: RegisteredAccount[], use: ProviderUse): boolean {
  if (!isAboveAccounts(use)) return false;
  const { placeOf } = cloudModule(use.cloud).aboveAccounts!;
  const places = new Set(accounts.map((one) => placeOf(one.session().account.config)));
  return places.size === 1 && !places.has(undefined);
}

function isAccount(session: CloudSession, account: string): Promise<boolean> {
  return session.identity().then(
    (identity) => identity.account === account,
    () => false,
  );
}

/** The caller's own credentials. Where they are another account's, it follows the provider's profile and role. */
export function ambientAccounts(options: { access?: Access; signal?: AbortSignal } = {}): {
  connect: Connector;
  close(): void;
} {
  const sessions = new Map<string, CloudSession>();
  function open(account: Account): CloudSession {
    // One AWS session serves every region, so aliases share it.
    const key = JSON.stringify({ ...account.config, regions: undefined, local: account.local });
    if (!sessions.has(key)) sessions.set(key, openSession(account, options));
    return sessions.get(key)!;
  }

  const connect: Connector = async (use) => {
    if (use.cloud === "other") return { skipped: "It runs with its block and its usual variables." };
    const { config, secrets } = ambientAccount(use.cloud, [use]);
    const region = use.region ?? ("regions" in config ? config.regions[0] : undefined);
    const local = cloudModule(use.cloud).localSettings?.(use.usages?.()[0]!.block);
    const session = open({ ...(local && { local }), config, secrets });
    if (!cloudModule(use.cloud).ambientNeedsProof) return { session, region, chosen: true };
    const { signIn } = use;
    if (!signIn || (use.account && (await isAccount(session, use.account)))) return { session, region };
    return { session: open({ config: { ...config, read: signIn, write: signIn } as AccountConfig }), region };
  };
  return { connect, close: () => sessions.forEach((session) => session.close()) };
}
