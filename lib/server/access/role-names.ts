/** Each role can do all that the ones before it can. No imports, so that the command line starts fast. */
export const ROLES = ["viewer", "operator", "approver", "admin"] as const;
export type Role = (typeof ROLES)[number];
