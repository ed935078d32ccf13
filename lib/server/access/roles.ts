import { z } from "zod";
import { type Role, ROLES } from "./role-names";

export { type Role, ROLES };

/** The one role table, shared by the server and the screens. */
const LEAST_ROLE = {
  read: "viewer",
  "scan:run": "operator",
  "finding:triage": "operator",
  "share:create": "operator",
  "surgery:request": "operator",
  "surgery:approve": "approver",
  administer: "admin",
} as const satisfies Record<string, Role>;
export type Permission = keyof typeof LEAST_ROLE;
export const PERMISSIONS = Object.keys(LEAST_ROLE) as Permission[];

export const labelSchema = z
  .string()
  .regex(/^[\p{L}\p{N}_./-]{1,63}=[\p{L}\p{N}_./:@-]{1,63}$/u, "Write a label as key=value, such as env=prod.");

/** A role over the stacks that have all of `labels` and lie wholly within `accounts`. Empty means no limit. */
export const grantSchema = z
  .object({
    role: z.enum(ROLES),
    accounts: z.array(z.string().min(1).max(200)).max(500).default([]),
    labels: z.array(labelSchema).max(20).default([]),
  })
  .refine((grant) => grant.role !== "admin" || grant.accounts.length + grant.labels.length === 0, {
    error: "An admin can change anyone's role, so that role cannot be limited. Use approver instead.",
  });
export type Grant = z.infer<typeof grantSchema>;
export const grantsSchema = z.array(grantSchema).min(1, "Give at least one role.").max(50);

export interface Actor {
  kind: "user" | "token" | "system";
  id: string;
  name: string;
  grants: Grant[];
  /** The user behind the actor: themselves, or whoever made the token. Two actors with one person are not peers. */
  personId: string;
}

export function everywhere(role: Role): Grant[] {
  return [{ role, accounts: [], labels: [] }];
}

/** The scheduler, and whoever runs a server command on the machine itself. */
export const SYSTEM: Actor = {
  kind: "system",
  id: "system",
  name: "Suture",
  personId: "system",
  grants: everywhere("admin"),
};

export function grantsFor(actor: Pick<Actor, "grants">, permission: Permission): Grant[] {
  return actor.grants.filter((grant) => ROLES.indexOf(grant.role) >= ROLES.indexOf(LEAST_ROLE[permission]));
}

/** Whether the actor may do this somewhere; a stack's own check is in `scope.ts`. */
export function can(actor: Pick<Actor, "grants">, permission: Permission): boolean {
  return grantsFor(actor, permission).length > 0;
}

export function canEverywhere(actor: Pick<Actor, "grants">, permission: Permission): boolean {
  return grantsFor(actor, permission).some((grant) => grant.accounts.length + grant.labels.length === 0);
}

export function leastRole(permission: Permission): Role {
  return LEAST_ROLE[permission];
}
