import { afterEach, beforeEach, expect, test } from "vitest";
import { testConnection } from "../../../lib/clouds";
import { compare, findings, revertAll, stateFolder, unmanaged } from "./harness";
import { TOKEN, proxmoxError, startProxmox } from "./servers/proxmox";

const BPG = "proxmox_virtual_environment_vm.build";
const TELMATE = "proxmox_vm_qemu.mail";

const CODE = `
resource "proxmox_virtual_environment_vm" "build" {
  machine = "q35"
  cpu {
    cores = 8
  }
  memory {
    dedicated = 16384
  }
}
resource "proxmox_vm_qemu" "mail" {
  cores   = 1
  memory  = "4096"
  machine = ""
}
`;

let server, account, dir;

beforeEach(async () => {
  server = await startProxmox();
  server.machines.set(100, {
    node: "pve1",
    config: {
      name: "build",
      cores: 8,
      memory: "current=16384",
      machine: "type=q35,viommu=intel",
      cipassword: "planted",
    },
  });
  server.machines.set(101, { node: "pve1", config: { name: "mail", memory: "4096" } });
  const [auth, secret] = [{ method: "token", tokenId: TOKEN.id }, { token: TOKEN.secret }];
  account = {
    config: { cloud: "proxmox", endpoint: server.url, ca: server.ca, read: auth, write: auth },
    secrets: { read: secret, write: secret },
  };
  const resources = {
    [BPG]: {
      id: "100",
      vm_id: 100,
      node_name: "pve1",
      machine: "q35",
      cpu: [{ cores: 8 }],
      memory: [{ dedicated: 16384 }],
    },
    [TELMATE]: { id: "pve1/qemu/101", vmid: 101, target_node: "pve1", machine: "", cores: 1, memory: 4096 },
  };
  dir = await stateFolder("bpg/proxmox", resources, CODE);
});
afterEach(() => server.stop());

test("both providers' VMs are in sync, drift after a migration, and are reverted", async () => {
  expect(findings(await compare(dir, account))).toEqual({});
  const [build, mail] = server.machines.values();
  build.node = "pve2";
  Object.assign(build.config, { cores: 2, memory: "2048", machine: "pc,viommu=intel" });
  Object.assign(mail.config, { cores: 4, memory: "8192", machine: "q35" });

  const drifted = await compare(dir, account);
  expect(findings(drifted)).toEqual({
    [BPG]: ["cpu.cores", "machine", "memory.dedicated"],
    [TELMATE]: ["cores", "machine", "memory"],
  });
  expect(JSON.stringify(drifted.map((one) => one.read.live))).not.toContain("planted");
  expect(await revertAll(drifted, account)).toMatchObject({ failed: {}, refused: {} });
  expect(findings(await compare(dir, account))).toEqual({});
  expect([build.config.machine, mail.config.machine]).toEqual(["q35,viommu=intel", undefined]);
});

test("a deleted VM is missing, and one that the listing hides is unchecked", async () => {
  server.machines.delete(100);
  server.machines.get(101).hidden = true;
  expect(findings(await compare(dir, account))).toEqual({
    [BPG]: ["missing"],
    [TELMATE]: [expect.stringMatching(/^unchecked.*VM\.Audit/)],
  });
});

test("throttling is waited out, and a node that is down leaves its VMs unchecked", async () => {
  let refusals = 2;
  server.intercept = ({ path }) => {
    if (path.includes("/101/")) return proxmoxError(595, "No route to host");
    if (path.includes("/100/") && refusals-- > 0) return proxmoxError(429, "Too Many Requests");
  };
  expect(findings(await compare(dir, account))).toEqual({ [TELMATE]: [expect.stringMatching(/^unchecked.*No route/)] });
});

test("unmanaged VMs leave out templates and both providers' own", async () => {
  server.machines.set(102, { node: "pve2", config: { name: "stray" } });
  server.machines.set(900, { node: "pve2", config: { name: "debian", template: 1 } });
  expect((await unmanaged(account, await compare(dir, account))).crns).toEqual([
    "crn:proxmox:127.0.0.1::proxmox_virtual_environment_vm:102",
  ]);
});

test("the connection test names an untrusted certificate and a bad token", async () => {
  await expect(testConnection({ ...account, config: { ...account.config, ca: undefined } })).rejects.toThrow(
    /CA certificate/,
  );
  await expect(testConnection({ ...account, secrets: { read: { token: "wrong" } } })).rejects.toThrow(
    /rejected the API token/,
  );
});
