import { describe, expect, test } from "vitest";
import { audit, edit, type Files, LOCK, MAIN_TF, memoryTree, github, ROOT, verdict } from "../fixtures/repository";
import { generatePipeline } from "./generate";
import { sutureSourceSchema } from "./suture-source";

const rootFor = (dir: string, provider: string, backend: string): Files => ({
  [`${dir}main.tf`]: edit(MAIN_TF.replaceAll("aws", provider), "s3", backend),
  [`${dir}.terraform.lock.hcl`]: LOCK.replace("aws", provider),
});
const ROOTS = {
  ...ROOT,
  ...rootFor("envs/café prod/", "google", "gcs"),
  ...rootFor("", "azurerm", "azurerm"),
  ".terraform-version": "1.9.5\n",
};

describe.each(["github", "gitlab"] as const)("for %s", (system) => {
  test("the pipeline passes the audit, for every root and cloud", async () => {
    const { files } = await generatePipeline(memoryTree(ROOTS), system, { sutureSource: "tools/suture.tgz" });
    const repository = { ...ROOTS, ...Object.fromEntries(files.map(({ path, text }) => [path, text])) };
    expect(await verdict(repository)).toEqual([]);
    const applies = (await audit(repository)).versions.filter(({ name }) => name.startsWith("apply"));
    expect(applies.map(({ name, version }) => `${name} ${version}`)).toEqual([
      "apply-root 1.9.5",
      "apply-envs-cafe-prod 1.9.5",
      "apply-infra 1.9.5",
    ]);
  });

  test("Suture runs only from a source that the user gave", async () => {
    const written = async (sutureSource?: string) => {
      const { files, notes } = await generatePipeline(memoryTree(ROOT), system, { sutureSource });
      return { text: files.map(({ text }) => text).join(""), notes: notes.join("\n") };
    };
    expect(await written()).toEqual({
      text: expect.not.stringMatching(/npx|suture/),
      notes: expect.stringContaining("review are left out"),
    });
    expect(await written("suture.tgz")).toEqual({
      text: expect.stringMatching(/--package="\.\/\.\.\/suture\.tgz" -- suture scan[^]*-- suture review/),
      notes: expect.stringContaining("Commit suture.tgz"),
    });
  });

  test("a root outside the big clouds gets a secret to plan and another to apply", async () => {
    const main = edit(MAIN_TF, "hashicorp/aws", "digitalocean/digitalocean", '"s3"', '"consul"');
    const { files, notes } = await generatePipeline(memoryTree({ "main.tf": main }), system);
    expect(files[0].text).toMatch(/plan-root:[^]*PLAN_DIGITALOCEAN_TOKEN[^]*apply-root:[^]*APPLY_DIGITALOCEAN_TOKEN/);
    expect(notes).toContainEqual(expect.stringContaining("credentials for consul"));
  });

  test("a workflow that applies already is pointed out", async () => {
    const { notes } = await generatePipeline(memoryTree(github()), system);
    expect(notes).toContainEqual(expect.stringContaining("Remove .github/workflows/deliver.yml"));
  });

  test("the version meets required_version", async () => {
    const { files } = await generatePipeline(memoryTree(ROOT), system, { inUse: { terraform: "1.12.0" } });
    expect(files[0].text).toMatch(/terraform(_version: |:)1\.9\.0/);
    await expect(generatePipeline(memoryTree(ROOT), system, { version: "1.12.0" })).rejects.toThrow(
      "required_version of infra",
    );
  });
});

test("an existing policy is kept, and a folder that CI would misread is left out", async () => {
  const files = { ...ROOT, "policy/own.rego": "", ...rootFor("$(reboot)/", "aws", "s3") };
  const pipeline = await generatePipeline(memoryTree(files), "gitlab");
  expect(pipeline.files.map(({ path }) => path)).toEqual([".gitlab-ci.yml"]);
  expect(pipeline.files[0].text).not.toContain("reboot");
  expect(pipeline.notes).toContainEqual(expect.stringContaining("left out"));
});

test("a repository with no root is refused", async () => {
  await expect(generatePipeline(memoryTree({ "README.md": "" }), "github")).rejects.toThrow("no root module");
});

test("an empty backend block and variables with no value are pointed out", async () => {
  const notesOf = async (files: Files) => (await generatePipeline(memoryTree(files), "github")).notes.join("\n");
  const files = { ...ROOT, "infra/variables.tf": 'variable "size" {}' };
  expect(await notesOf(files)).toMatch(/-backend-config.*\n.*it needs size/);
  expect(await notesOf({ ...files, "infra/terraform.tfvars": "size = 1" })).not.toContain("it needs");
});

const SHA = "a".repeat(40);

test.each([
  [` https://git.example.com/tools/suture.git#${SHA}\n`, `git+https://git.example.com/tools/suture.git#${SHA}`],
  [`git+ssh://git@git.example.com:2222/suture#${SHA}`, `git+ssh://git@git.example.com:2222/suture#${SHA}`],
  ["https://files.example.com/suture-drift-0.1.0.tgz", "https://files.example.com/suture-drift-0.1.0.tgz"],
  ["suture-drift@0.1.0", undefined],
  ["https://git.example.com/suture.git#main", undefined],
  [`https://user:token@git.example.com/suture.git#${SHA}`, undefined],
  ["https://files.example.com/suture.tgz?signature=1", undefined],
  ["http://files.example.com/suture.tgz", undefined],
  ["../suture.tgz", undefined],
  ["$(reboot).tgz", undefined],
])("the source %j is %j", (given, expected) => {
  expect(sutureSourceSchema.safeParse(given).data).toBe(expected);
});
