import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { edit, github, GITHUB, gitlab, LOCK, ROOT, WORKFLOW } from "../../../lib/pipeline/fixtures/repository";
import { requireProgram, suture, tempFolder, tempRepository } from "../../support";
import { serve } from "../backends/servers/serve";

const LOCK_FILE = "infra/.terraform.lock.hcl";

async function auditJson(path: string, ...flags: string[]) {
  const { code, stdout } = await suture(["pipeline", path, "--json", ...flags]);
  return { code, ...JSON.parse(stdout) };
}

test("a finding has the file, line and commit that brought it, in every format", async () => {
  const repository = await tempRepository(github());
  expect(await auditJson(repository.path)).toMatchObject({ code: 0, delivery: "checked", findings: [] });
  const commit = await repository.commit("Stop passing the plan", {
    [WORKFLOW]: edit(GITHUB, "apply tfplan", "apply -auto-approve"),
  });
  await repository.commit("Add a readme", { "README.md": "Infrastructure" });

  expect(await auditJson(repository.path)).toMatchObject({
    code: 2,
    findings: [{ rule: "apply-without-plan", file: WORKFLOW, line: 34, commit }],
  });
  const text = await suture(["pipeline", repository.path]);
  expect(text.stdout).toContain(`${WORKFLOW}:34 (${commit.slice(0, 7)}) Stop passing the plan`);
  expect(text.stdout).toMatch(/Risk: .*\n {2}Fix: /);
  const sarif = JSON.parse((await suture(["pipeline", repository.path, "--sarif"])).stdout);
  expect(sarif.runs[0].results).toMatchObject([
    { ruleId: "apply-without-plan", locations: [{ physicalLocation: { region: { startLine: 34 } } }] },
  ]);
});

test("one table holds the local binary, the version file, CI and the state", async () => {
  const state = { version: 4, terraform_version: "1.9.2", serial: 1, lineage: "a", outputs: {}, resources: [] };
  const main = edit(ROOT["infra/main.tf"]!, '  backend "s3" {}\n', "");
  const folder = await tempFolder({
    ...gitlab(),
    "infra/main.tf": main,
    ".terraform-version": "1.9.5\n",
    "infra/terraform.tfstate": JSON.stringify(state),
  });
  const { stdout } = await suture(["pipeline", folder], {
    env: { PATH: `${dirname(requireProgram("terraform"))}:${process.env.PATH}` },
  });
  for (const row of [
    /Local binary +terraform +1\.\d+/,
    /Version file +terraform +1.9.5/,
    /CI job +apply +1.9.5/,
    /Last wrote the state +infra +1.9.2/,
  ]) {
    expect(stdout).toMatch(row);
  }
});

test("a remote state is read only when asked", async () => {
  let reads = 0;
  const state = { version: 4, terraform_version: "1.9.2", serial: 1, lineage: "a", outputs: {}, resources: [] };
  const backend = await serve(() => (reads++, [200, state]));
  onTestFinished(backend.stop);
  const main = edit(ROOT["infra/main.tf"]!, '"s3" {}', `"http" { address = "${backend.url}/infra" }`);
  const folder = await tempFolder({ ...gitlab(), "infra/main.tf": main });
  await suture(["pipeline", folder]);
  expect(reads).toBe(0);
  expect((await suture(["pipeline", folder, "--read-state"])).stdout).toMatch(/Last wrote the state +infra +1.9.2/);
});

test("a lock file on disk that git ignores is not committed, and delivery is not checked", async () => {
  const repository = await tempRepository({ ...ROOT, ".gitignore": ".terraform*\n" });
  const { code, stdout } = await suture(["pipeline", repository.path]);
  expect(code).toBe(2);
  expect(stdout).toContain("is on disk, but is not committed");
  expect(stdout).toMatch(/delivery not checked\.\n$/);
});

test("--base shows the branch's own changes to the lock file", async () => {
  const repository = await tempRepository(github());
  await repository.git("checkout", "-q", "-b", "change");
  const commit = await repository.commit("Refresh the hashes", { [LOCK_FILE]: edit(LOCK, "h1:linux", "h1:other") });
  await repository.git("checkout", "-q", "main");
  await repository.commit("Upgrade the provider", { [LOCK_FILE]: edit(LOCK, "6.4.0", "6.5.0") });
  await repository.git("checkout", "-q", "change");
  expect(await auditJson(repository.path, "--base", "main")).toMatchObject({
    code: 2,
    lockChanges: [{ from: "6.4.0", to: "6.4.0", hashesAdded: ["h1:other"], suspicious: true }],
    findings: [{ rule: "lockfile-hash-changed", file: LOCK_FILE, line: 3, commit }],
  });
  expect(await suture(["pipeline", repository.path, "--base", "nowhere"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"nowhere"'),
  });
});

test("a token in the environment turns on the check for required reviews", async () => {
  const forge = await serve(() => [200, { protected: false }]);
  onTestFinished(forge.stop);
  const repository = await tempRepository(github());
  await repository.git("remote", "add", "origin", "git@github.example.com:acme/infra.git");
  const env = { GITHUB_TOKEN: "t0ken", GITHUB_API_URL: forge.url };
  const { stdout } = await suture(["pipeline", repository.path], { env });
  expect(stdout).toContain("The branch main, from which CI applies, requires no review.");
});

test("invalid YAML is an error with its line, and an alias bomb is refused under a memory cap", async () => {
  const bomb = Array.from({ length: 30 }, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : "x")}]`).join(
    "\n",
  );
  const folder = await tempFolder({ ".gitlab-ci.yml": "plan:\n  script: a\n stage: b\n", [WORKFLOW]: bomb });
  const { code, stderr } = await suture(["pipeline", folder], { env: { NODE_OPTIONS: "--max-old-space-size=128" } });
  expect(code).toBe(1);
  expect(stderr).toContain("Error: .gitlab-ci.yml:3: Invalid YAML");
  expect(stderr).toContain(`Error: ${WORKFLOW}:6: Aliases expand`);
});

test("init overwrites nothing, and then writes nothing at all", async () => {
  const folder = await tempFolder({ ...ROOT, ".github/workflows/drift.yml": "# mine\n" });
  expect(await suture(["pipeline", "init", "github", "--suture-source", "a.tgz"], { cwd: folder })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("drift.yml already exists"),
  });
  expect(readFileSync(join(folder, ".github/workflows/drift.yml"), "utf8")).toBe("# mine\n");
  expect((await suture(["pipeline", "init", "github", folder, "--print"])).stdout).toContain("terraform apply");
  expect(existsSync(join(folder, ".github/workflows/terraform.yml"))).toBe(false);
});
