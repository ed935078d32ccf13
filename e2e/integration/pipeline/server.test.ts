import { expect, test } from "vitest";
import { edit, github, GITHUB, WORKFLOW } from "../../../lib/pipeline/fixtures/repository";
import { summarize } from "../../../lib/report/summary";
import type { Actor } from "../../../lib/server/access/roles";
import { taskJob } from "../../../lib/server/jobs/tasks";
import { refreshingAudit } from "../../../lib/server/pipeline/audit-stack";
import { generatePipelineTask } from "../../../lib/server/pipeline/generate-task";
import { pipelineRunner } from "../../../lib/server/pipeline/runner";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { scanJob } from "../../../lib/server/scans/job";
import { tempRepository } from "../../support";
import { addUser, everythingStored, onPostgres, runDue } from "../server/installation";

const REPLANS = edit(GITHUB, "apply tfplan", "apply -auto-approve -var password=hunter2hunter2");
const audits = scanJob({ pipeline: pipelineRunner });

async function connect(workflow: string) {
  const admin = await addUser("admin");
  const repository = await tempRepository({ ...github(), [WORKFLOW]: workflow });
  const { id } = await use.saveRepository(admin, {
    name: "infra",
    config: { remote: { kind: "local", path: repository.path }, branch: "main" },
  });
  return { admin, repository, id };
}

async function audit(actor: Actor, id: string) {
  await use.auditRepository(actor, { id });
  await runDue(audits);
  return (await use.findings(actor, { state: "all" })).items;
}

onPostgres("a repository's audit", () => {
  test("a finding keeps its identity while lines move, and is resolved only by an audit that could tell", async () => {
    const { admin, repository, id } = await connect(REPLANS);
    const [found] = await audit(admin, id);
    expect(found).toMatchObject({
      address: `apply-without-plan: ${WORKFLOW} › apply`,
      severity: "high",
      state: "open",
    });
    const { inspection } = await use.finding(admin, { id: found.id });
    expect(inspection.resource).toMatchObject({
      source: { file: WORKFLOW, line: 34 },
      violation: { fix: expect.stringContaining("-out") },
    });
    expect(inspection.files[0].text).toContain("terraform apply -auto-approve");
    expect(await everythingStored()).not.toContain("hunter2");

    expect((await use.tree(admin, {})).items).toEqual([]);
    expect((await use.tree(admin, { stackId: found.stackId })).items).toMatchObject([{ counts: { drift: 1 } }]);

    const states: string[] = [];
    for (const text of [
      `# Moved\n${REPLANS}`,
      "jobs: [",
      edit(GITHUB, "terraform apply tfplan", "make apply"),
      GITHUB,
      REPLANS,
    ]) {
      await repository.commit("Change the workflow", { [WORKFLOW]: text });
      const findings = await audit(admin, id);
      expect(findings.map((finding) => finding.id)).toEqual([found.id]);
      states.push(findings[0].regressed ? "regressed" : findings[0].state);
    }
    expect(states).toEqual(["open", "open", "open", "resolved", "regressed"]);

    await use.ignoreFindings(admin, { ids: [found.id], reason: "Being replaced" });
    expect(await audit(admin, id)).toMatchObject([{ state: "ignored" }]);
  });

  test("a stack's scan refreshes it once for each commit, and its state's version joins the table", async () => {
    const { admin, repository, id } = await connect(GITHUB);
    const stack = await db().stack.create({
      data: { name: "prod", subject: "prod", repositoryId: id, labels: "env=prod", settings: {} },
    });
    const terraform = refreshingAudit(async () => {
      const heading = {
        formatVersion: 1,
        stackName: "prod",
        mode: "sweep",
        startedAt: new Date().toISOString(),
      } as const;
      const [commit, state] = [
        (await repository.git("rev-parse", "HEAD")).trim(),
        { lineage: "a", serial: 1, terraformVersion: "1.9.2" },
      ];
      return {
        report: { ...heading, ...summarize([]), resources: [], commit, state, commits: {}, diagnostics: [] },
        evidence: { files: {}, diffs: [] },
      };
    });
    async function auditsAfterScan() {
      await use.queueScan(admin, { stackId: stack.id });
      await runDue(scanJob({ terraform }));
      await runDue(audits);
      return db().scan.count({ where: { stack: { kind: "pipeline" }, status: "succeeded" } });
    }
    expect([await auditsAfterScan(), await auditsAfterScan()]).toEqual([1, 1]);
    await repository.commit("Plan again", { [WORKFLOW]: REPLANS });
    expect(await auditsAfterScan()).toBe(2);
    expect((await use.pipelineAudit(admin, { id }))?.details?.versions).toContainEqual({
      source: "state",
      name: "prod",
      version: "1.9.2",
    });

    const [inside, outside] = await Promise.all(
      ["env=prod", "env=dev"].map((label) => addUser([{ role: "operator", accounts: [], labels: [label] }])),
    );
    expect(await use.repositoryList(outside, {})).toEqual([]);
    expect(await use.repositoryList(inside, {})).toMatchObject([{ name: "infra", audit: null }]);
    await expect(use.repository(outside, { id })).rejects.toMatchObject({ code: "not-found" });
    await expect(use.pipelineAudit(inside, { id })).rejects.toThrow("covers the whole repository");
    await expect(use.auditRepository(inside, { id })).rejects.toMatchObject({ code: "forbidden" });
    await expect(use.startWritingPipeline(inside, { id, system: "github" })).rejects.toMatchObject({
      code: "forbidden",
    });
  });

  test("writing a pipeline gives files, and leaves the repository as it is", async () => {
    const { admin, repository, id } = await connect(GITHUB);
    const before = await repository.git("for-each-ref");
    const task = await use.startWritingPipeline(admin, { id, system: "gitlab" });
    await runDue(taskJob([generatePipelineTask]));
    const { result } = await use.writtenPipeline(admin, task);
    expect(result?.files.map(({ path }) => path)).toEqual([".gitlab-ci.yml", "policy/terraform.rego"]);
    expect([await repository.git("for-each-ref"), await repository.git("status", "--short")]).toEqual([before, ""]);
  });
});
