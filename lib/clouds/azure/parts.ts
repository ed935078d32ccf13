import { type Attributes, text } from "../../drift/attributes";
import type { Claim } from "../../drift/field";
import { parentOf, type ParentOf, type PartOf } from "../part";
import type { Arm } from "./arm";
import { ROLE_ASSIGNMENTS, ROLE_HOLDERS, roleClaims } from "./role-assignments";
import { SECURITY_GROUP, SECURITY_RULES, securityRuleClaims } from "./security-rules";

const parent = (type: string, part: PartOf<Arm>): ParentOf<Arm> =>
  parentOf({ cloud: "azure", type, global: true, identify: ({ id }) => text(id).toLowerCase() }, [part]);

/** Any resource can have role assignments, and each costs a call. These are the ones that guard data or hold others. */
const GUARDED = ["resource_group", "key_vault", "storage_account", "container_registry", "kubernetes_cluster"];

export const AZURE_PARENTS: ParentOf<Arm>[] = [
  parent(SECURITY_GROUP, SECURITY_RULES),
  ...GUARDED.map((name) => parent(`azurerm_${name}`, ROLE_ASSIGNMENTS)),
];

export function claims(type: string, attributes: Attributes): Claim[] {
  return [...securityRuleClaims(type, attributes), ...roleClaims(type, attributes)];
}

export function hasClaims(type: string): boolean {
  return type === SECURITY_RULES.owner || ROLE_HOLDERS.test(type);
}
