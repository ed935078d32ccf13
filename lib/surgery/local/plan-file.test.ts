import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { parseState } from "../../terraform/state";
import { hashOf } from "../plan/fingerprint";
import { fingerprintObjects, objectsAt } from "../remedies/excise";
import { readPlanFile } from "./plan-file";

const fixture = (name: string) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

async function readEdited(edit: (text: string) => string) {
  const folder = await mkdtemp(join(tmpdir(), "suture-test-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "plan"), edit(await readFile(fixture("plan-v1.json"), "utf8")));
  return readPlanFile(join(folder, "plan"));
}

// Never regenerate these two files: they stand for plans and approvals that people already have.
test("a version 1 plan file opens, keeps its hash, and still recognises its instance", async () => {
  const { plan } = await readPlanFile(fixture("plan-v1.json"));
  expect(hashOf(plan)).toBe(hashOf(JSON.parse(await readFile(fixture("plan-v1.json"), "utf8")).plan));
  const objects = objectsAt(parseState(await readFile(fixture("state-v4.json"))), plan.operation.address);
  expect(await fingerprintObjects(objects, plan.id)).toBe(plan.operation.fingerprint);
});

test("a BOM and CRLF do not count as tampering", async () => {
  expect((await readEdited((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`)).plan.kind).toBe("excise");
});

test.each([
  ["has been altered", (text) => text.replace('"dir": "/srv/infra"', '"dir": "/srv/other"')],
  ["is damaged", (text) => text.slice(0, 200)],
  ["is damaged", () => "[".repeat(100_000) + "]".repeat(100_000)],
  ["is not a surgery plan", () => "{}"],
  ["newer Suture", (text) => text.replace('"formatVersion": 1', '"formatVersion": 2')],
  ["limit of 32 MB", () => " ".repeat(33 * 1024 * 1024)],
])("a file is refused with %j", async (message, edit) => {
  await expect(readEdited(edit)).rejects.toThrow(message);
});
