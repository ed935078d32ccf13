import { randomUUID } from "node:crypto";
import { vi } from "vitest";
import type { ChangeEvent, EventActor, StateWrite } from "../../../lib/clouds/events";
import { indexState } from "../../../lib/server/events/name-index";
import { parseState } from "../../../lib/terraform/state";
import { reportOf } from "./reports";

export const DANA: EventActor = { person: "dana@example.com", principal: "arn:aws:sts::1:assumed-role/a/b", via: "console" };
export const OMAR: EventActor = { person: "omar", via: "cli" };
export const PIPELINE: EventActor = { person: "deploy", via: "terraform" };

/** `call` is a service and an action, such as `ec2:CreateTags`. */
export function changeIn(account: string) {
  return (call: string, candidates: string[], rest: Partial<ChangeEvent> = {}): ChangeEvent => {
    const [service, action] = call.split(":") as [string, string];
    const announced = { id: randomUUID(), cloud: "aws" as const, time: new Date().toISOString() };
    return { ...announced, kind: "change", account, region: "us-east-1", service, action, actor: DANA, candidates, ...rest };
  };
}

export function stateWrite(bucket: string, key: string): StateWrite {
  return { kind: "state", id: randomUUID(), cloud: "aws", time: new Date().toISOString(), bucket, key };
}

/** Indexes a state that has these attributes, by address. */
export function indexResources(stackId: string, byAddress: Record<string, object>) {
  const resources = Object.entries(byAddress).map(([address, attributes]) => {
    const [type, name] = address.split(".") as [string, string];
    const provider = `provider["registry.terraform.io/hashicorp/${type.split("_")[0]}"]`;
    return { mode: "managed", type, name, provider, instances: [{ schema_version: 0, attributes }] };
  });
  const state = { version: 4, terraform_version: "1.9.0", serial: 1, lineage: "first", resources };
  return indexState(stackId, parseState(Buffer.from(JSON.stringify(state))), reportOf([]));
}

/** Moves the date on. Timers stay real. */
export function pass(seconds: number) {
  vi.setSystemTime(Date.now() + seconds * 1000);
}
