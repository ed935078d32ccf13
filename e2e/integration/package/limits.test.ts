import { truncate } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { suture, tempFolder } from "../../support";
import { callServerAction, createFirstAdmin } from "../server/http";
import { startFirstTime } from "../server/processes";

const CAPPED = { NODE_OPTIONS: "--max-old-space-size=160" };
const STATE = '{"version":4,"terraform_version":"1.11.0","serial":1,"lineage":"a","outputs":{},"resources":[]}';
const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

async function refusalOf(files: Record<string, string>, gigabyteFile?: string) {
  const folder = await tempFolder({ "main.tf": "locals {}\n", "terraform.tfstate": STATE, ...files });
  if (gigabyteFile) await truncate(join(folder, gigabyteFile), 2 ** 30);
  const { code, stderr } = await suture(["scan", folder], { env: CAPPED });
  expect(code).toBe(1);
  return stderr;
}

test("past their limits, code and states are refused in little memory", async () => {
  expect(await refusalOf({}, "main.tf")).toMatch(/main\.tf.*16 MB/);
  expect(await refusalOf({ "main.tf": `locals {\n  a = ${nested(1_000_000)}\n}\n` })).toMatch(/main\.tf.*200/);
  expect(await refusalOf({}, "terraform.tfstate")).toContain("256 MB");
  expect(
    await refusalOf({ "terraform.tfstate": STATE.replace("{}", `{"a":{"value":${nested(1_000_000)}}}`) }),
  ).toContain("200");
});

test("a configuration file whose aliases multiply is refused in little memory", async () => {
  const levels = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`).join(", ")}]`,
  );
  const folder = await tempFolder({ "suture.yml": ["a0: &a0 [x]", ...levels].join("\n") });
  const { code, stderr } = await suture(["import", join(folder, "suture.yml"), "--data-dir", join(folder, "data")], {
    env: CAPPED,
  });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/alias/i)]);
});

test("a server with little memory refuses a body that never ends, and goes on serving when its log is not read", async () => {
  const server = await startFirstTime(["--no-worker", "--data-dir", await tempFolder()], CAPPED);
  onTestFinished(async () => void (await server.stop()));
  const cookie = await createFirstAdmin(server);
  const { result } = await callServerAction(
    server.url,
    "runAction",
    ["createApiToken", { name: "ci", grants: [{ role: "operator" }] }],
    { cookie },
  );

  const status = await new Promise((resolve, reject) => {
    const upload = request(`${server.url}/api/v1/shares`, {
      method: "POST",
      headers: { authorization: `Bearer ${result.value.token}` },
    });
    upload.on("error", reject).on("response", ({ statusCode }) => (resolve(statusCode), upload.destroy()));
    upload.write(Buffer.alloc(3 * 1024 * 1024, " "));
  });
  expect(status).toBe(413);
  // The next refusal is logged.
  server.stopReading();
  expect(
    (
      await callServerAction(server.url, "signIn", [{ email: "x".repeat(3_000_000) }]).catch(() => ({
        result: undefined,
      }))
    ).result,
  ).toBeUndefined();
  // The first try may be given the connection that the server is closing.
  await expect.poll(async () => (await fetch(`${server.url}/api/health`)).status, { timeout: 60_000 }).toBe(200);
  expect(await server.stop()).toBe(0);
});
