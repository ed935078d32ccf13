/** Reports that `suture scan --push` made elsewhere. A name that is not registered becomes a stack with no state. */
import { z } from "zod";
import { UserError } from "../../base/user-error";
import { assembleReport } from "../../report/assemble";
import { evidenceSchema, reportSchema } from "../../report/schema";
import type { Report } from "../../report/types";
import { maskAgain } from "../../secrets/mask";
import { action } from "../access/operation";
import { type Actor, grantsFor } from "../access/roles";
import { canOnStack, requireStack } from "../access/scope";
import { audit } from "../audit/record";
import type { Stack } from "../db/client";
import { withUniqueName } from "../db/unique-name";
import { db, unseal } from "../runtime";
import { lastKnownState } from "../stacks/warnings";
import { enqueueScans } from "./enqueue";
import type { ScanResult, ScanRunner } from "./runner";
import { readView } from "./view";

export const MAX_PUSHED_REPORT_BYTES = 64 * 1024 * 1024;

export const pushReport = action(
  "scan:run",
  z.object({ report: reportSchema, evidence: evidenceSchema.default({ files: {}, diffs: [] }) }),
  async (actor, { report, evidence }) => {
    const stack = await stackFor(actor, report);
    // A clock that runs ahead would otherwise make every later report look older.
    const startedAt = new Date(Math.min(Date.parse(report.startedAt), Date.now())).toISOString();
    const masked = { ...report, startedAt, resources: report.resources.map(maskAgain) };
    const input: ScanResult = { report: stack.kind === "pushed" ? masked : await fitTo(stack, masked), evidence };
    const [scan] = await enqueueScans([stack.id], { trigger: "upload", requestedBy: actor.name, input });
    return readView(scan!.id);
  },
);

/** A new stack takes the labels that the actor's role is limited to, so that they can go on pushing to it. */
async function stackFor(actor: Actor, { stackName: name, resources }: Report): Promise<Stack> {
  const subject = `pushed:${name}`;
  const known =
    (await db().stack.findUnique({ where: { subject } })) ??
    (await db().stack.findFirst({ where: { name, kind: "terraform" } }));
  const tallies = [...new Set(resources.map(({ account = "" }) => account))].map((account) => ({ account }));
  const choices = known
    ? [(await requireStack(actor, "scan:run", known.id)).labels]
    : grantsFor(actor, "scan:run").map((grant) => grant.labels.toSorted().join(" "));
  const labels = choices.find((choice) => canOnStack(actor, "scan:run", { labels: choice, tallies }));
  if (labels === undefined) {
    throw new UserError("The report is about an account that your role does not cover. Ask an admin.", "forbidden");
  }
  if (known) return known;
  return withUniqueName("stack", name, async (tx) => {
    const stack = await tx.stack.create({ data: { subject, name, kind: "pushed", labels, settings: {} } });
    await audit(tx, actor, "stack.added", stack, { labels });
    return stack;
  });
}

/** A report of another state would resolve the stack's findings. What no state manages is the inventory's to list. */
async function fitTo(stack: Stack, report: Report): Promise<Report> {
  const lineage = (await lastKnownState(db(), stack.id))?.lineage;
  const isOtherState = lineage && report.state?.lineage && report.state.lineage !== lineage;
  if (isOtherState || report.mode === "library") {
    throw new UserError(
      `${stack.name} is registered here with another state. Check the workspace and the backend, or give the report another name with --name.`,
      "conflict",
    );
  }
  const resources = report.resources.filter(({ status }) => status !== "unmanaged");
  return assembleReport({ ...report, resources, listsUnmanaged: undefined, searches: undefined });
}

export const pushedRunner: ScanRunner = async ({ stack, scan }) => {
  if (!scan.sealedInput) throw new UserError(`${stack.name} is scanned elsewhere. Run suture scan --push there.`);
  return unseal<ScanResult>(scan.sealedInput);
};
