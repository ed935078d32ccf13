import { isUserError, messageOf } from "../../base/user-error";
import { accountRegionOf, moduleOf } from "../../clouds";
import { declaredIn } from "../../code/hcl/presence";
import type { DeclaredResource } from "../../code/hcl/types";
import { text } from "../../drift/attributes";
import type { HostedProvider, InstalledProvider } from "../../providers/types";
import type { Link, Refusal } from "../../stack/connections";
import { blockOf, otherProviderUse } from "../../stack/other-provider-pairing";
import { cloudOfProvider } from "../../stack/provider-access";
import { providerRequest } from "../../stack/provider-requests";
import { providerKey } from "../../stack/provider-uses";
import type { ProviderHosting } from "../../stack/types";
import type { StateInstance } from "../../terraform/state";
import type { ReadRequest } from "../types";

export type ProviderContext = Pick<ReadRequest, "state" | "code" | "evaluation" | "links" | "signal">;

/** A running provider, configured as one of a stack's provider blocks. Release `provider` after use. */
export interface OpenProvider {
  provider: HostedProvider;
  installed: InstalledProvider;
  /** Absent for a provider that runs with its block and its usual variables, or reaches an account that is not connected. */
  link?: Link;
  /** Equal for providers that draw on the same rate limits. */
  limitKey: string;
  unknownAttributes: string[];
}

/** The resource's code, where there is any. */
export function declaredOf({ address }: StateInstance, { evaluation }: ProviderContext): DeclaredResource | undefined {
  return declaredIn(evaluation?.find(address));
}

/** Equal for the instances that one `openProvider` serves. */
export function groupOf({ type, attributes, provider }: StateInstance): string {
  return moduleOf(type)?.spansAccounts ? `${provider.id} ${accountRegionOf(type, attributes).account}` : provider.id;
}

/** It serves the group of the first of `instances`, which share one provider configuration. A refusal says why it cannot be had, and what to do. */
export async function openProvider(
  { pool, installer, access, needsAccounts }: ProviderHosting,
  instances: StateInstance[],
  context: ProviderContext,
): Promise<OpenProvider | (Refusal & { isForbidden?: boolean })> {
  const { state, code, evaluation, links, signal } = context;
  const { source } = instances[0]!.provider;
  const key = providerKey(instances[0]!.provider);
  const cloud = cloudOfProvider(source);
  const own = accountRegionOf(instances[0]!.type, instances[0]!.attributes);
  const route = cloud
    ? await links.route(key, cloud, own)
    : needsAccounts
      ? await links.openFor(otherProviderUse(instances, evaluation))
      : undefined;
  if (route && "reason" in route) return route;
  const { signer, link } = route && "signer" in route ? route : { signer: route, link: route };

  const declared = instances.map((instance) => declaredOf(instance, context));
  const block = blockOf(instances, evaluation);
  // A resource that leaves `region` to its provider shows which one that was applied with.
  const followed = (name: string): string | undefined =>
    instances
      .map(
        ({ attributes }, at) =>
          attributes[name] && declared[at]?.get([name]).status === "unset" && text(attributes[name]),
      )
      .find((value): value is string => Boolean(value));
  const region = followed("region") ?? signer?.region;
  try {
    const installed = await installer.install(
      providerRequest(source, code?.untrusted?.base ?? code?.configuration, state),
      signal,
    );
    const settingNames = (): Promise<string[]> => pool.settingNames(installed);
    const granted = await access({
      source,
      version: installed.version,
      block,
      link: signer,
      region,
      followed,
      settingNames,
      settingsSchema: () => pool.settingsSchema(installed),
    });
    if ("reason" in granted) return granted;
    const { settings, credentialsKey, credentials, unknownAttributes } = granted;
    const provider = await pool.acquire({ provider: installed, settings, credentialsKey, credentials }, signal);
    return {
      provider,
      installed,
      link,
      limitKey: `${(link ?? signer)?.account ?? credentialsKey} ${region}`,
      unknownAttributes,
    };
  } catch (error) {
    signal?.throwIfAborted();
    return { reason: messageOf(error), isForbidden: isUserError(error) && error.code === "forbidden" };
  }
}
