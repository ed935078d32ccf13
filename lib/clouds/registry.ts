import type { Environment } from "../base/environment";
import type { Attributes } from "../drift/attributes";
import type { Claim } from "../drift/field";
import { providerName } from "../terraform/provider-source";
import type { Cloud } from "./account";
import { AWS } from "./aws";
import { AZURE } from "./azure";
import { DIGITALOCEAN } from "./digitalocean";
import type { CloudModule } from "./driver";
import { GCP } from "./gcp";
import type { ImportRule } from "./import-rule";
import type { Kind, AccountRegion } from "./kind";
import { KUBERNETES } from "./kubernetes";
import { OTHER } from "./other";
import { kindOfParent, type Parent } from "./part";
import { PROXMOX } from "./proxmox";

const BY_CLOUD: Record<Cloud, CloudModule> = {
  aws: AWS,
  azure: AZURE,
  gcp: GCP,
  kubernetes: KUBERNETES,
  digitalocean: DIGITALOCEAN,
  proxmox: PROXMOX,
  other: OTHER,
};

const MODULES = Object.values(BY_CLOUD);

const TYPE_PREFIXES = MODULES.flatMap((module) =>
  [module.typePrefix ?? []].flat().map((prefix) => ({ prefix, module })),
);

export const KINDS: Kind[] = MODULES.flatMap((module) => module.kinds);

/** The data sources that are computed from their own block alone, as a policy document is. */
export const COMPUTED_DATA_SOURCES: string[] = MODULES.flatMap((module) => module.dataSources?.computed ?? []);

/** For every run of Terraform, whatever clouds its stack seems to use. */
export const EVERY_RUN = {
  env: Object.assign({}, ...MODULES.map(({ everyRun }) => everyRun?.env)) as Environment,
  unset: MODULES.flatMap(({ everyRun }) => everyRun?.unset ?? []),
};

const BY_TYPE = new Map(KINDS.flatMap((kind) => [kind.type, ...(kind.aliases ?? [])].map((type) => [type, kind])));

export const PARENTS: Parent[] = MODULES.flatMap((module) => module.parents ?? []);

const PARENT_BY_TYPE = new Map(PARENTS.flatMap((one) => [one.type, ...(one.aliases ?? [])].map((type) => [type, one])));

export function parentOfType(type: string): Parent | undefined {
  return PARENT_BY_TYPE.get(type);
}

export function importRuleOf(type: string): ImportRule {
  return moduleOf(type)?.importRules?.[kindOf(type)?.type ?? type] ?? {};
}

/** What its cloud's index may know a resource by. */
export function indexNamesOf(type: string, attributes: Attributes): string[] {
  return moduleOf(type)?.index?.namesOf(type, attributes) ?? [];
}

/** Whether a resource of this type can own a part of another. */
export function hasClaims(type: string): boolean {
  return moduleOf(type)?.hasClaims?.(type) ?? false;
}

/** For any Terraform type, with or without a reader. */
export function moduleOf(type: string): CloudModule | undefined {
  return TYPE_PREFIXES.find(({ prefix }) => type.startsWith(prefix))?.module;
}

export function cloudModule(cloud: Cloud): CloudModule {
  return BY_CLOUD[cloud];
}

export function moduleOfProvider(source: string): CloudModule | undefined {
  return MODULES.find(({ provider }) => provider.names.includes(providerName(source)));
}

export function isCloudVariable(name: string): boolean {
  return MODULES.some(({ credentialVariables }) => credentialVariables.test(name));
}

export function kindOf(type: string): Kind | undefined {
  return BY_TYPE.get(type);
}

export function cloudOf(type: string): Cloud | undefined {
  return moduleOf(type)?.cloud;
}

/**
 * What an instance's own attributes say of its account and region; for any type. Fill what is missing from others
 * of the same provider alias. A kind that is `global` always has the region "".
 */
export function accountRegionOf(type: string, attributes: Attributes): AccountRegion {
  const place = moduleOf(type)?.accountRegion(type, attributes) ?? {};
  return (kindOf(type) ?? parentOfType(type))?.global ? { ...place, region: "" } : place;
}

/** Whether it holds resources as an account does, and cannot be connected. */
export function isContainer(cloud: Cloud, account = ""): boolean {
  return cloudModule(cloud).spansAccounts?.containers.test(account) ?? false;
}

/** Whether the cloud can be asked who changed a resource of this type. */
export function hasAuditLog(type: string): boolean {
  return auditedKindOf(type) !== undefined;
}

/** What the audit log is asked with. For a type that has no kind, it says no more than the type and its cloud. */
export function auditedKindOf(type: string): Kind | undefined {
  const { cloud, auditLog } = moduleOf(type) ?? {};
  if (!cloud || auditLog !== "all") return auditLog && kindOf(type);
  return kindOf(type) ?? kindOfParent({ cloud, type, parts: [] });
}

/** The bucket, table or the like that holds a state. */
export function backendClaims(location: { type: string }): (Claim & AccountRegion)[] {
  return MODULES.flatMap((module) => module.backendClaims?.(location) ?? []);
}

/**
 * The parts of other resources that an instance owns; for any type, with or without a reader. Gather them from every
 * state of the account, and from the live attributes of the instances that were read.
 */
export function claimsOf(type: string, attributes: Attributes): Claim[] {
  return moduleOf(type)?.claims?.(type, attributes) ?? [];
}

/** The id in the CRN of a resource that has no kind. */
export function ownIdOf(type: string, attributes: Attributes): Attributes[string] {
  return moduleOf(type)?.identify?.(type, attributes) ?? attributes.id;
}
