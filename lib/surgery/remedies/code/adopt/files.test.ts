import { expect, test } from "vitest";
import { memoryTree } from "../../../../code/hcl/fixtures/memory-tree";
import { loadConfiguration } from "../../../../code/load";
import { parseState } from "../../../../terraform/state";
import type { Patched } from "../proof/provider-checks";
import { written } from "../write/live-value";
import { nameFiles, printFile, referencesAmong } from "./files";
import type { Adopted } from "./types";

async function stackOf(files: Record<string, string>): Promise<Patched> {
  const configuration = await loadConfiguration(memoryTree(files), "app");
  const state = parseState(Buffer.from('{ "version": 4, "serial": 1, "lineage": "a", "resources": [] }'));
  return { planning: { state }, code: { configuration }, evaluation: await configuration.evaluate() } as Patched;
}

const arnOf = (name: string): string => `arn:aws:sqs:eu-west-1:123456789012:${name}`;

function queue(name: string, next = name): Adopted {
  const body: Adopted["resource"]["body"] = (references) => ({ next: written(arnOf(next), "next", references) });
  const resource = { type: "aws_sqs_queue", importId: name, body, ignoreChanges: [], warnings: [] };
  return { crn: name, name, providerKey: "aws", resource, parts: [], live: { arn: arnOf(name) } };
}

test("each resource gets a valid name that no block, file or other adopted resource has", async () => {
  const stack = await stackOf({
    "app/main.tf": 'resource "aws_sqs_queue" "jobs" {\n  count = 0\n}\n',
    "app/aws_sqs_queue_jobs_2.tf": "",
  });
  const names = ["Jobs", "jobs", "9 lives", "my-override", "日本"];
  expect(
    nameFiles(
      stack,
      names.map((name) => queue(name)),
    ).map(({ file }) => file),
  ).toEqual(
    ["jobs_3", "jobs_4", "adopted_9_lives_1", "adopted_my_override_1", "adopted__1"].map(
      (name) => `app/aws_sqs_queue_${name}.tf`,
    ),
  );
});

test("resources that name each other in a ring are written with no cycle", async () => {
  const files = nameFiles(await stackOf({ "app/main.tf": "" }), [
    queue("a", "b"),
    queue("b", "c"),
    queue("c", "a"),
    queue("d"),
  ]);
  const plain = files.map((each) => [each.file, printFile(each, () => () => undefined)]);
  const references = referencesAmong(await stackOf(Object.fromEntries(plain)), files);
  expect(files.map((each) => /next = (.*)/.exec(printFile(each, references))![1])).toEqual([
    "aws_sqs_queue.b.arn",
    "aws_sqs_queue.c.arn",
    `"${arnOf("a")}"`,
    `"${arnOf("d")}"`,
  ]);
});
