import { UserError } from "../../base/user-error";
import { PUBLIC_REGISTRIES } from "../../terraform/provider-source";

/** In lower case. Each part is safe in a path and in a URL. */
export interface ProviderAddress {
  host: string;
  namespace: string;
  type: string;
}

const HOST = String.raw`[a-z\d][a-z\d.-]*(?::\d+)?`;
const PART = String.raw`[a-z\d][\w-]*`;
const SOURCE = new RegExp(`^(${HOST})/(${PART})/(${PART})$`);
export const ALLOWED_PATTERN = new RegExp(`^(?:${HOST}/)?${PART}/(?:${PART}|\\*)$`);

const GO_NAMES: Record<string, string> = { win32: "windows", x64: "amd64", ia32: "386" };
export const OS = GO_NAMES[process.platform] ?? process.platform;
export const ARCH = GO_NAMES[process.arch] ?? process.arch;
export const PLATFORM = `${OS}_${ARCH}`;

export function parseAddress(source: string): ProviderAddress {
  const [, host, namespace, type] = SOURCE.exec(source.toLowerCase()) ?? [];
  if (host && namespace && type) return { host, namespace, type };
  throw new UserError(
    `${JSON.stringify(source)} is not a provider's address. Correct it with terraform state replace-provider.`,
  );
}

export function addressPath({ host, namespace, type }: ProviderAddress): string {
  return `${host}/${namespace}/${type}`;
}

/** The address, and then its name in the other public registry. */
export function spellingsOf(address: ProviderAddress): ProviderAddress[] {
  const others = PUBLIC_REGISTRIES.includes(address.host) ? PUBLIC_REGISTRIES.filter((it) => it !== address.host) : [];
  return [address, ...others.map((host) => ({ ...address, host }))];
}

/** A pattern is `[host/]namespace/type`, where a part may be `*`. With no host it means the public registries. */
export function matchesPattern(pattern: string, { host, namespace, type }: ProviderAddress): boolean {
  const [wantedType, wantedNamespace, wantedHost] = pattern.toLowerCase().split("/").reverse();
  const matches = (wanted: string | undefined, part: string): boolean => wanted === "*" || wanted === part;
  const isOnHost = wantedHost === undefined ? PUBLIC_REGISTRIES.includes(host) : matches(wantedHost, host);
  return isOnHost && matches(wantedNamespace, namespace) && matches(wantedType, type);
}

/** Exactly three numbers and perhaps a suffix, so that it is safe in a path. */
export function isVersion(text: string): boolean {
  return /^\d+\.\d+\.\d+(-[\da-z.-]+)?(\+[\da-z.-]+)?$/i.test(text);
}
