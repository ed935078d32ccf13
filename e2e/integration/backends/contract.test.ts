import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { discoverStates, openStore, readState, stateMoved, testBackend } from "../../../lib/backends/backend";
import { matchBlock } from "../../../lib/backends/block/state-source";
import { StateLocked, WriteConflict } from "../../../lib/backends/lock-info";
import { removeInstance } from "../../../lib/terraform/state-edit";
import { openEncryption } from "../../../lib/terraform/state-encryption";
import { tempFolder, terraformIn, writeFiles } from "../../support";
import { pending } from "../../support/pending";
import { STORES } from "./stores";

// The provisioner keeps an apply, and so its lock, waiting until the test lets it go.
const MAIN = `
variable "hold" { default = false }
resource "terraform_data" "item" {
  for_each = toset(["a", "b"])
  input    = { key = each.key, big = 12345678901234567891 }
}
resource "terraform_data" "holder" {
  count = var.hold ? 1 : 0
  provisioner "local-exec" { command = "touch held; for i in $(seq 600); do [ -e go ] && break; sleep 0.1; done" }
}`;

const lockInfo = () => ({
  ID: randomUUID(),
  Operation: "test",
  Info: "Suture",
  Who: "suture@test",
  Version: "suture",
  Created: new Date().toISOString(),
  Path: "",
});

describe.each(Object.keys(STORES))("%s", (name) => {
  let folder, setup, terraform, source, store;

  beforeAll(async () => {
    folder = await tempFolder({ "main.tf": MAIN });
    setup = { workspace: "staging", servers: [], ...(await STORES[name](folder)) };
    await writeFiles(folder, {
      "backend.tf.json": JSON.stringify({ terraform: { backend: { [setup.block.type]: setup.block.config } } }),
    });
    terraform = terraformIn(folder, setup);
    await terraform.init();
    if (setup.workspace !== "default" && !setup.env?.TF_WORKSPACE)
      await terraform.exec("workspace", "new", setup.workspace);
    await terraform.apply();
    const paired = (await discoverStates(setup.backend)).map((found) =>
      matchBlock(setup.block, found, { dir: folder }),
    );
    source = { backend: setup.backend, location: paired.find((location) => location?.workspace === setup.workspace) };
    store = await openStore(source);
  });
  afterAll(() => Promise.all(setup?.servers.map((server) => server.stop()) ?? []));

  test("discovers and reads the workspace that Terraform wrote", async () => {
    const { state, version } = await readState(source);
    expect([...state.instances.keys()]).toEqual(['terraform_data.item["a"]', 'terraform_data.item["b"]']);
    expect(await stateMoved(source, version)).toBe(false);
    expect((await testBackend(setup.backend)).message).toMatch(/^Found \d/);
  });

  test("its connection test names what is wrong", async () => {
    const [{ config, secrets }, message] = setup.wrong;
    const backend = {
      config: { ...setup.backend.config, ...config },
      secrets: { ...setup.backend.secrets, ...secrets },
    };
    await expect(testBackend(backend)).rejects.toMatchObject({
      expected: true,
      message: expect.stringContaining(message),
    });
  });

  test("our lock blocks Terraform, and only its own id frees it", async () => {
    const locked = await store.lock(lockInfo());
    try {
      await store.read();
      await store.unlockAbandoned(lockInfo());
      await expect(store.lock(lockInfo())).rejects.toBeInstanceOf(StateLocked);
      expect((await store.status()).locked).toBe(name !== "http");
      expect((await terraform.run(["plan", "-no-color"])).stderr).toContain("Error acquiring the state lock");
    } finally {
      await locked.release();
    }
  });

  test("Terraform's lock blocks us", async () => {
    const { version } = await readState(source);
    const applying = terraform.apply("-var=hold=true");
    try {
      await vi.waitUntil(() => existsSync(join(folder, "held")), { timeout: 60_000 });
      await expect(store.lock(lockInfo())).rejects.toBeInstanceOf(StateLocked);
    } finally {
      await writeFiles(folder, { go: "" });
      await applying;
    }
    expect(await stateMoved(source, version)).toBe(true);
  });

  test("a write is conditional, and Terraform accepts the excised state", async () => {
    const locked = await store.lock(lockInfo());
    try {
      const stored = await locked.read();
      const { plain, seal } = await openEncryption(stored.bytes, setup.backend.secrets.passphrase, name);
      const without = (key) =>
        seal(removeInstance(plain, `terraform_data.item["${key}"]`), JSON.parse(plain).serial + 1);
      await locked.write(without("a"), stored);
      await expect(locked.write(without("b"), stored)).rejects.toBeInstanceOf(WriteConflict);
      expect((await locked.read()).bytes.includes("terraform_data")).toBe(!setup.backend.secrets.passphrase);
    } finally {
      await locked.release();
    }
    const holders = [...(await readState(source)).state.instances.keys()].filter((it) => it.includes("holder"));
    expect(await pending(terraform, `-var=hold=${holders.length > 0}`)).toEqual(['create terraform_data.item["a"]']);
  });

  test("a lock whose holder has died can be freed", async () => {
    const info = lockInfo();
    const locked = await store.lock(info);
    // These two end with their holder's process, which here is the test's own.
    if (["local", "pg"].includes(source.location.type)) await locked.release();
    else await store.lock(info);
    await store.unlockAbandoned(info);
    await (await store.lock(lockInfo())).release();
    expect((await store.status()).locked).toBe(false);
  });
});
