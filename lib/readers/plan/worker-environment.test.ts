import { afterEach, expect, test, vi } from "vitest";
import { workerEnvironment } from "./worker-environment";

afterEach(() => void vi.unstubAllEnvs());

const account = {
  config: { cloud: "aws" as const, regions: ["eu-west-1"], read: { method: "keys" as const, accessKeyId: "reader" } },
  secrets: { read: { secretAccessKey: "reader-secret" }, write: { secretAccessKey: "writer-secret" } },
};

test("the child gets the stack's read credentials and the proxy, and none of the worker's secrets", async () => {
  for (const name of ["DATABASE_URL", "SUTURE_ENCRYPTION_KEY", "AWS_SESSION_TOKEN", "DIGITALOCEAN_TOKEN", "HOME"])
    vi.stubEnv(name, "worker-only");
  vi.stubEnv("HTTPS_PROXY", "http://127.0.0.1:1");
  const env = await workerEnvironment([account]);
  expect(env).toMatchObject({
    AWS_ACCESS_KEY_ID: "reader",
    AWS_SECRET_ACCESS_KEY: "reader-secret",
    HTTPS_PROXY: "http://127.0.0.1:1",
    PATH: process.env.PATH,
  });
  expect(JSON.stringify(env)).not.toMatch(/worker-only|writer-secret/);
});

test("an account with no write access gives no environment for writing", async () => {
  await expect(workerEnvironment([account], "write")).rejects.toThrow(/no write credentials/);
});
