import { cpSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { CreateBucketCommand, GetObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { edit, LOCK, MAIN_TF } from "../../../lib/pipeline/fixtures/repository";
import {
  MOTO_ACCOUNT,
  type Moto,
  type Repository,
  requireProgram,
  run,
  runOrThrow,
  startMoto,
  suture,
  SUTURE_BIN,
  tempFolder,
  tempRepository,
  terraformIn,
} from "../../support";

const DIR = "envs/prod";
const SOURCE = ["--suture-source", "tools/suture.tgz"];
let moto: Moto;
const s3 = () => new S3Client({ ...moto.config(), forcePathStyle: true });

/** The web identity client ignores `AWS_ENDPOINT_URL`, so STS is named. Starting a provider is slow, so one root has none. */
const rootFor = (system: string) => `terraform {
  required_version = "~> 1.10"
  backend "s3" {
    bucket         = "states"
    key            = "${system}.tfstate"
    region         = "us-east-1"
    use_path_style = true
    use_lockfile   = true
    endpoints      = { sts = "${moto.url}" }
  }
}

${system === "github" ? 'resource "terraform_data" "marker" {}' : parameter()}
`;

const parameter = () => `provider "aws" {
  endpoints {
    sts = "${moto.url}"
  }
}

resource "aws_ssm_parameter" "marker" {
  name  = "/marker"
  type  = "String"
  value = "delivered"
}`;

beforeAll(async () => {
  moto = await startMoto();
  await s3().send(new CreateBucketCommand({ Bucket: "states" }));
});
afterAll(() => moto?.stop());

/** Runs a job's commands in a fresh clone, as its runner would. Suture itself is the built one, not a download. */
async function runJob(
  repository: Repository,
  script: string[],
  artifacts: [from: string, path: string][],
  env: Record<string, string>,
) {
  const clone = await tempFolder();
  await runOrThrow("git", ["clone", "-q", repository.path, clone], { env: moto.env });
  for (const [from, path] of artifacts) cpSync(join(from, path), join(clone, path));
  const text = script.join("\n").replace(/npx --yes --package=\S+ -- suture/, `"${process.execPath}" "${SUTURE_BIN}"`);
  const PATH = [dirname(requireProgram("terraform")), dirname(requireProgram("conftest")), process.env.PATH].join(
    delimiter,
  );
  await runOrThrow("bash", ["-eo", "pipefail", "-c", text], { cwd: clone, env: { ...moto.env, ...env, PATH } });
  return clone;
}

const read = (repository: Repository, file: string) => parse(readFileSync(join(repository.path, file), "utf8"));

async function runGitHub(repository: Repository) {
  const { jobs } = read(repository, ".github/workflows/terraform.yml");
  const commands = (job: any) => [
    `cd ${job.defaults.run["working-directory"]}`,
    ...job.steps.filter((step: any) => step.run && !step.name).map((step: any) => step.run),
  ];
  const planned = await runJob(repository, commands(jobs["plan-envs-prod"]), [], {});
  await runJob(
    repository,
    commands(jobs["apply-envs-prod"]),
    [[planned, jobs["plan-envs-prod"].steps.at(-1).with.path]],
    {},
  );
  const drift = read(repository, ".github/workflows/drift.yml").jobs;
  const env = { GITHUB_BASE_REF: "main", GITHUB_STEP_SUMMARY: "summary.md" };
  for (const name of ["drift", "review"]) await runJob(repository, commands(drift[`${name}-envs-prod`]), [], env);
}

/** With no keys at all, so that the job's token is what signs in. */
async function runGitLab(repository: Repository) {
  const jobs = read(repository, ".gitlab-ci.yml");
  const env = {
    AWS_ENDPOINT_URL_STS: moto.url,
    AWS_ACCOUNT_ID: MOTO_ACCOUNT,
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    AWS_ID_TOKEN: "the job's token",
    AWS_ACCESS_KEY_ID: "",
    AWS_SECRET_ACCESS_KEY: "",
  };
  const planned = await runJob(repository, jobs["plan-envs-prod"].script, [], env);
  const artifacts = jobs["plan-envs-prod"].artifacts.paths.map((path: string) => [planned, path]);
  for (const stage of ["policy", "apply", "drift", "review"])
    await runJob(repository, jobs[`${stage}-envs-prod`].script, artifacts, env);
}

describe.each([
  ["github", runGitHub, (cwd: string) => run(requireProgram("actionlint"), [], { cwd })],
  [
    "gitlab",
    runGitLab,
    (cwd: string) =>
      run(requireProgram("check-jsonschema"), ["--builtin-schema", "vendor.gitlab-ci", ".gitlab-ci.yml"], { cwd }),
  ],
] as const)("the pipeline for %s", (system, runAll, validate) => {
  test("is valid for every cloud, and passes the audit", async () => {
    const files = Object.entries({ aws: "s3", google: "gcs", azurerm: "azurerm", vault: "pg" }).flatMap(
      ([provider, backend]) => [
        [`${provider}/main.tf`, edit(MAIN_TF.replaceAll("aws", provider), "s3", backend)],
        [`${provider}/.terraform.lock.hcl`, LOCK.replace("aws", provider)],
      ],
    );
    const { path } = await tempRepository({ ...Object.fromEntries(files), "google/.opentofu-version": "1.9.1\n" });
    expect(await suture(["pipeline", "init", system, path, ...SOURCE])).toMatchObject({ code: 0 });
    expect(await validate(path)).toMatchObject({ code: 0 });
    expect(await suture(["pipeline", path])).toMatchObject({ code: 0, stdout: expect.stringContaining("0 findings") });
  });

  test("plans, checks, applies that plan in another clone, and then scans clean", async () => {
    const repository = await tempRepository({ [`${DIR}/main.tf`]: rootFor(system), ".gitignore": ".terraform/\n" });
    await terraformIn(join(repository.path, DIR), { env: moto.env }).init("-backend=false");
    await suture(["pipeline", "init", system, repository.path, ...SOURCE]);
    await repository.commit("Add the pipeline", {});
    await runAll(repository);
    const { Body } = await s3().send(new GetObjectCommand({ Bucket: "states", Key: `${system}.tfstate` }));
    expect(JSON.parse(await Body!.transformToString()).resources).toMatchObject([{ name: "marker" }]);
  });
});

test("the starter policy refuses to delete data or to open SSH", async () => {
  const change = (type: string, actions: string[], after: object | null) => ({
    address: `${type}.it`,
    type,
    change: { actions, after },
  });
  const ingress = [{ from_port: 22, to_port: 22, cidr_blocks: ["0.0.0.0/0"] }];
  const plan = {
    resource_changes: [
      change("aws_s3_bucket", ["delete"], null),
      change("aws_security_group", ["update"], { ingress }),
    ],
  };
  const cwd = await tempFolder({ "main.tf": MAIN_TF, "tfplan.json": JSON.stringify(plan) });
  await suture(["pipeline", "init", "gitlab", cwd]);
  const { code, stdout } = await run(requireProgram("conftest"), ["test", "tfplan.json"], { cwd });
  expect(code).toBe(1);
  expect(stdout).toContain("aws_s3_bucket.it holds data");
  expect(stdout).toContain("aws_security_group.it opens SSH");
});
