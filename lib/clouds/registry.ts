import type { Attributes } from "../drift/attributes";
import type { Claim } from "../drift/field";
import type { Cloud } from "./account";
import { AWS } from "./aws";
import { formatCrn, type Crn } from "./crn";
import { DIGITALOCEAN } from "./digitalocean";
import type { CloudModule } from "./driver";
import { GCP } from "./gcp";
import type { Kind, Place } from "./kind";
import { PROXMOX } from "./proxmox";

export const MODULES: CloudModule[] = [AWS, GCP, DIGITALOCEAN, PROXMOX];

export const KINDS: Kind[] = MODULES.flatMap((module) => module.kinds);

const BY_TYPE = new Map(KINDS.flatMap((kind) => [kind.type, ...(kind.aliases ?? [])].map((type) => [type, kind])));

const moduleOf = (type: string) => MODULES.find((module) => type.startsWith(module.typePrefix));

export function cloudModule(cloud: Cloud): CloudModule {
  return MODULES.find((module) => module.cloud === cloud)!;
}

/** `namespace/name` of a provider in Terraform's or OpenTofu's registry. Elsewhere anyone can take any name. */
export function publicProviderName(source: string): string | undefined {
  return /^(?:registry\.(?:terraform\.io|opentofu\.org)\/)?([\w-]+\/[\w-]+)$/.exec(source.toLowerCase())?.[1];
}

export function moduleOfProvider(source: string): CloudModule | undefined {
  return MODULES.find(({ provider }) => provider.names.includes(publicProviderName(source) ?? ""));
}

export function isCloudVariable(name: string): boolean {
  return MODULES.some(({ credentialVariables }) => credentialVariables.test(name));
}

export function kindOf(type: string): Kind | undefined {
  return BY_TYPE.get(type);
}

/** For any Terraform type, with or without a reader. */
export function cloudOf(type: string): Cloud | undefined {
  return moduleOf(type)?.cloud;
}

/**
 * What an instance's own attributes say of its account and region; for any type. Fill what is missing from others
 * of the same provider alias. A kind that is `global` always has the region "".
 */
export function placeOf(type: string, attributes: Attributes): Place {
  const place = moduleOf(type)?.place(type, attributes) ?? {};
  return kindOf(type)?.global ? { ...place, region: "" } : place;
}

export function crnOf(kind: Kind, account: string, region: string, id: string): Crn {
  return formatCrn({
    cloud: kind.cloud,
    account,
    region: kind.global ? "" : region,
    type: kind.crnType ?? kind.type,
    id,
  });
}

/**
 * The parts of other resources that an instance owns; for any type, with or without a reader. Gather them from every
 * state of the account, and from the live attributes of the instances that were read.
 */
export function claimsOf(type: string, attributes: Attributes): Claim[] {
  return moduleOf(type)?.claims?.(type, attributes) ?? [];
}
