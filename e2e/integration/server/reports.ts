import { UserError } from "../../../lib/base/user-error";
import { summarize } from "../../../lib/report/summary";
import type { FieldChange, Report, ResourceResult } from "../../../lib/report/types";
import { indexState } from "../../../lib/server/events/name-index";
import { db } from "../../../lib/server/runtime";
import { enqueueScans } from "../../../lib/server/scans/enqueue";
import { scanJob } from "../../../lib/server/scans/job";
import type { ScanRunner } from "../../../lib/server/scans/runner";
import { parseState } from "../../../lib/terraform/state";

// Made-up scan results, for testing what the server does with them. Real scans are in scanning.test.ts.

export const ACCOUNT = "111111111111";
export const SHA = "a".repeat(40);
export const SOURCE = Array.from({ length: 40 }, (_, index) => `# line ${index + 1}`).join("\n");

export function inSync(address: string, rest: Partial<ResourceResult> = {}): ResourceResult {
  const type = address.split(".").at(-2)!;
  return { address, type, account: ACCOUNT, region: "us-east-1", status: "in-sync", changes: [], ...rest };
}

export function change(field: string, rest: Partial<FieldChange> = {}): FieldChange {
  const source = { file: "main.tf", line: 20, commit: SHA };
  return { field, declared: "old", state: "old", live: "new", cause: "cloud", source, ...rest };
}

export function drifted(address: string, ...changes: (string | FieldChange)[]): ResourceResult {
  return inSync(address, {
    status: "drift",
    changes: changes.map((item) => (typeof item === "string" ? change(item) : item)),
  });
}

export function unchecked(address: string): ResourceResult {
  return inSync(address, { status: "unchecked", failed: true, reason: "Access was denied." });
}

export function reportOf(resources: ResourceResult[], subject = "Resize the server", stackName = "app"): Report {
  const commit = {
    sha: SHA,
    author: "Platform team",
    email: "platform@example.com",
    date: "2026-01-05T10:00:00Z",
    subject,
  };
  return {
    formatVersion: 1,
    stackName,
    resources,
    ...summarize(resources),
    mode: "sweep",
    startedAt: new Date().toISOString(),
    commit: SHA,
    commits: { [SHA]: commit },
    diagnostics: [],
  };
}

export async function addStack(name: string, labels = "") {
  return (await db().stack.create({ data: { name, labels, subject: name, settings: {} } })).id;
}

export async function scanWith(stackId: string, runner: ScanRunner) {
  const [scan] = await enqueueScans([stackId], { trigger: "manual" });
  await scanJob({ terraform: runner }).run(stackId, new AbortController().signal);
  return scan!.id;
}

/** Resolves to the scan's id. */
export function scanFinding(stackId: string, resources: ResourceResult[], subject?: string) {
  return scanWith(stackId, async () => ({
    report: reportOf(resources, subject),
    evidence: { files: { "main.tf": SOURCE }, diffs: [] },
  }));
}

export function scanFailing(stackId: string, message = "The state is truncated.") {
  return scanWith(stackId, () => Promise.reject(new UserError(message)));
}

/** As `scanFinding`, with other parts of the report given. */
export function scanReporting(stackId: string, resources: ResourceResult[], rest: Partial<Report>) {
  return scanWith(stackId, async () => ({
    report: { ...reportOf(resources), ...rest },
    evidence: { files: { "main.tf": SOURCE }, diffs: [] },
  }));
}

export function stateAt(serial: number, lineage = "first"): Partial<Report> {
  return { state: { lineage, serial, terraformVersion: "1.9.0" } };
}

/** Rules that a security group has beyond its code, one for each port. Port 22 is open to the world. */
export function strayRules(ports: number[], rest: Partial<FieldChange> = {}): ResourceResult {
  const added = ports.map((port) => ({ from_port: port, cidr_blocks: [port === 22 ? "0.0.0.0/0" : "10.0.0.0/8"] }));
  const values = { declared: [], state: [], live: added, added, removed: [], stray: true };
  return drifted("aws_security_group.web", change("ingress", { ...values, ...rest }));
}

/** A state that has these attributes, by address. */
export function stateWith(byAddress: Record<string, object>) {
  const resources = Object.entries(byAddress).map(([address, attributes]) => {
    const [type, name] = address.split(".") as [string, string];
    const provider = `provider["registry.terraform.io/hashicorp/${type.split("_")[0]}"]`;
    return { mode: "managed", type, name, provider, instances: [{ schema_version: 0, attributes }] };
  });
  return { version: 4, terraform_version: "1.9.0", serial: 1, lineage: "first", resources };
}

export function indexResources(stackId: string, byAddress: Record<string, object>) {
  return indexState(stackId, parseState(Buffer.from(JSON.stringify(stateWith(byAddress)))), reportOf([]));
}
