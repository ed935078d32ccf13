/** `suture-drift/stack`. Everything exported here is a public contract. */
export { BaseBuilder } from "./builder";
export { AWS, DO, Firebase, GCP, Proxmox } from "./builders";
export { Check, Deploy, Stack } from "./stack";
export type { Credentials, FieldDiff, ResourceDiff, ResourceStatus, StackDiff } from "./types";
