import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isUserError } from "../../../lib/base/user-error";
import type { DeclaredResource } from "../../../lib/code/hcl/types";
import { loadConfiguration } from "../../../lib/code/load";
import { Repository } from "../../../lib/git/repository";
import type { SourceTree } from "../../../lib/git/source-tree";
import { Dependencies } from "../../../lib/scan/causes/dependencies";
import { type Question, settleCauses } from "../../../lib/scan/causes/history";
import { evaluateCode } from "../../../lib/stack/evaluate";
import type { StackCode } from "../../../lib/stack/types";
import { type Changes, repositoryWith } from "../../support/fast-import";
import { tempFolder } from "../../support/folders";
import { IS_THOROUGH } from "../../support/thorough";
import { scanFake, stateOf } from "./fake-stack";
import { INPUTS, randomHistory, UNIT } from "./random-history";

const logs = (days: number, release = 0) => `locals {
  days    = ${days}
  release = ${release}
}
resource "aws_cloudwatch_log_group" "app" {
  retention_in_days = local.days
  kms_key_id        = var.keys[local.release]
}
variable "keys" {}
`;

/** The cause of each of `days`, had a refresh absorbed it. */
async function causesOf(history: Changes[], dir: string, ...days: number[]) {
  const { path } = await repositoryWith(history.map((changes) => ({ changes })));
  const causes = [];
  for (const retention_in_days of days) {
    const app = { retention_in_days };
    const { changes } = await scanFake(join(path, dir), { "aws_cloudwatch_log_group.app": app }, { app });
    causes.push(...changes.map(({ cause }) => cause));
  }
  return causes;
}

const times = (length: number, make: (at: number) => Changes) => Array.from({ length }, (_, at) => make(at));

test("commits that leave a value alone do not count towards the limit, even in its own block", async () => {
  const others = (name: string) =>
    times(210, (at) => ({ [`${name}/${at}`]: { link: "nowhere" }, [`${name}${at}.md`]: "" }));
  const releases = times(210, (at) => ({
    "main.tf": logs(30, at),
    [`out${at}.tf`]: `output "o${at}" { value = 1 }\n`,
  }));
  const history = [...others("before"), { "main.tf": logs(7) }, ...releases, ...others("after")];
  expect(await causesOf(history, ".", 1, 7)).toEqual(["masked", "unapplied"]);
});

test("past 200 changes of the value itself, the cause is undetermined", async () => {
  const history = times(201, (at) => ({ "main.tf": logs(1000 + at) }));
  expect(await causesOf(history, ".", 1)).toEqual(["undetermined"]);
});

test("a stack is followed to the folder that it came from, unless that could be one of several", async () => {
  const first = { "a/prod/main.tf": logs(7), "a/test/main.tf": logs(1) };
  const move = { "a/prod/main.tf": null, "a/test/main.tf": null, "b/prod/main.tf": logs(30), "b/qa/main.tf": logs(30) };
  expect(await causesOf([first, move], "b/prod", 1, 7)).toEqual(["masked", "unapplied"]);
  expect(await causesOf([first, move], "b/qa", 1)).toEqual(["undetermined"]);
});

describe("skipping commits gives the causes that evaluating every commit gives", () => {
  const SEEDS = IS_THOROUGH ? 10 : 4;
  const COMMITS = 30;
  const state = stateOf({});
  const ownDays = (resource: DeclaredResource) => resource.get(["days"]);
  const VALUES: { address: string; read: typeof ownDays; unit?: string }[] = [
    { address: "logs.app", read: ownDays },
    { address: "logs.nested", read: (resource: DeclaredResource) => resource.get(["rule", 0, "days"]) },
    { address: "logs.nested", read: (resource: DeclaredResource) => resource.provider!.get(["days"]) },
    { address: "module.service.logs.this", read: ownDays },
    { address: "logs.this", read: ownDays, unit: UNIT },
    ...INPUTS.map((_, at) => ({ address: "logs.inputs", read: (it: DeclaredResource) => it.get([`input${at}`]) })),
  ];

  async function codeAt(tree: SourceTree, dir: string): Promise<StackCode> {
    const variables = dir === UNIT ? [] : [{ kind: "file" as const, path: `${dir}/chosen.tfvars` }];
    return { configuration: await loadConfiguration(tree, dir, { variables }), variables, inputsComplete: true };
  }

  /** Every value that the commits held, with undefined for one that is unknown. */
  async function everyValue(commits: { tree: SourceTree; dir: string }[], { address, read, unit }: (typeof VALUES)[0]) {
    const values = new Set<unknown>();
    for (const { tree, dir } of commits) {
      const code = await codeAt(tree, unit ?? dir).catch((error) =>
        isUserError(error) ? undefined : Promise.reject(error),
      );
      const presence = code && (await evaluateCode(code, state)).find(address);
      if (presence?.status !== "declared" && presence?.status !== "unknown") continue;
      const declared = presence.resource && read(presence.resource);
      values.add(declared?.status === "known" ? declared.value : undefined);
    }
    return values;
  }

  test.each([...Array(SEEDS).keys()])("seed %i", async (seed) => {
    const history = randomHistory(seed, COMMITS);
    const whole = await repositoryWith(history);
    const isShallow = seed % 4 === 3;
    const path = isShallow ? await tempFolder() : whole.path;
    if (isShallow) await whole.git("clone", "-q", `--depth=${COMMITS - 5}`, `file://${whole.path}`, path);
    const repository = new Repository(join(path, ".git"));
    const shas = await repository.firstParents("HEAD");
    const commits = [];
    for (const [at, sha] of shas.entries())
      commits.push({ tree: await repository.tree(sha), dir: history.at(-1 - at)!.dir });

    const evaluations = vi.spyOn(Dependencies.prototype, "narrow");
    onTestFinished(() => evaluations.mockRestore());
    for (const subject of VALUES) {
      const held = await everyValue(commits, subject);
      const known = [...held].filter((value) => value !== undefined);
      const questions = [...known, "never held"].map((value): Question => ({
        address: subject.address,
        seenApplied: false,
        difference: { field: "days", declared: null, state: null, live: null, cause: "undetermined" },
        asksForState(earlier) {
          const declared = subject.read(earlier);
          return declared.status === "known" ? declared.value === value : undefined;
        },
      }));
      await settleCauses(questions, { code: await codeAt(commits[0]!.tree, subject.unit ?? commits[0]!.dir), state });
      expect(
        questions.map(({ difference }) => difference.cause),
        `${subject.address} held ${[...held].join(", ")}`,
      ).toEqual([...known.map(() => "unapplied"), isShallow || held.has(undefined) ? "undetermined" : "masked"]);
    }
    expect(evaluations.mock.calls.length).toBeLessThan(commits.length * VALUES.length * 0.75);
  });
});
