import { randomUUID } from "node:crypto";
import { vi } from "vitest";
import type { ChangeEvent, EventActor, StateWrite } from "../../../lib/clouds/events";
import type { Job } from "../../../lib/server/jobs/job";
import { db } from "../../../lib/server/runtime";
import { runDue } from "./installation";

export const DANA: EventActor = {
  person: "dana@example.com",
  principal: "arn:aws:sts::1:assumed-role/a/b",
  via: "console",
};
export const OMAR: EventActor = { person: "omar", via: "cli" };
export const PIPELINE: EventActor = { person: "deploy", via: "terraform" };

/** `call` is a service and an action, such as `ec2:CreateTags`. */
export function changeIn(account: string) {
  return (call: string, candidates: string[], rest: Partial<ChangeEvent> = {}): ChangeEvent => {
    const [service, action] = call.split(":") as [string, string];
    const announced = { id: randomUUID(), cloud: "aws" as const, time: new Date().toISOString() };
    return {
      ...announced,
      kind: "change",
      account,
      region: "us-east-1",
      service,
      action,
      actor: DANA,
      candidates,
      ...rest,
    };
  };
}

export function stateWrite(bucket: string, key: string): StateWrite {
  return { kind: "state", id: randomUUID(), cloud: "aws", time: new Date().toISOString(), bucket, key };
}

/** Moves the date on. Timers stay real. */
export function pass(seconds: number) {
  vi.setSystemTime(Date.now() + seconds * 1000);
}

/** Lets that much time pass, and does the scans that fall due in it. */
export async function workFor(job: Job, seconds: number) {
  const end = Date.now() + seconds * 1000;
  for (;;) {
    while ((await job.due()).length > 0) await runDue(job);
    const next = (await db().reread.aggregate({ _min: { dueAt: true } }))._min.dueAt?.getTime() ?? Infinity;
    vi.setSystemTime(Math.max(Date.now(), Math.min(end, next)));
    if (next > end) return;
  }
}
