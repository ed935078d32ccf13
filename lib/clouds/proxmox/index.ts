import { isBlank, isObject, type Json, type JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import { at, blocks, lastSegment, text, type Attributes } from "../../drift/attributes";
import type { Field } from "../../drift/field";
import type { CloudModule } from "../driver";
import type { KindOf } from "../kind";
import { orAbsent, path, restStep } from "../rest";
import { CloudError } from "../transport";
import { SERVICE, connectProxmox, type Proxmox } from "./api";
import { PROXMOX_PROVIDER, terraformEnvironment } from "./provider";

/** Splits `[key=]main,other=…`, as `memory` and `machine` are written. */
function property(value: Json | undefined, key: string): { main: string; rest: string[] } {
  const parts = text(value).split(",").filter(Boolean);
  const main = parts.find((part) => !part.includes("=") || part.startsWith(`${key}=`));
  return { main: main?.replace(`${key}=`, "") ?? "", rest: parts.filter((part) => part !== main) };
}

/** The default machine has three spellings. */
function machineType(value: Json | undefined): Json | undefined {
  if (value == null) return undefined;
  const { main } = property(value, "type");
  return ["", "i440fx"].includes(main) ? "pc" : main;
}

async function machines(api: Proxmox): Promise<JsonObject[]> {
  return blocks(await api.get("cluster/resources?type=vm")).filter((one) => one.type === "qemu");
}

async function readMachine(api: Proxmox, id: string, state: Attributes): Promise<Attributes | undefined> {
  // VMs migrate, so the cluster says where. It hides what the token may not audit, so the node is asked even then.
  const listed = (await machines(api)).find((one) => text(one.vmid) === id);
  const node = listed?.node ?? (state.node_name || state.current_node || state.target_node);
  if (!node) throw new CloudError(`VM ${id} is not listed: it is gone, or the token lacks VM.Audit on it.`, "denied");
  const config = await orAbsent(api.get(path`nodes/${node}/qemu/${id}/config`));
  if (!isObject(config)) {
    if (listed) throw new CloudError(`VM ${id} moved while it was being read. Scan again.`, "error");
    return undefined;
  }
  const cores = Number(config.cores ?? 1);
  const memory = Number(property(config.memory, "current").main || 512);
  const { name, machine = "", digest } = config;
  return {
    id,
    name,
    node_name: node,
    cores,
    cpu: [{ cores }],
    machine,
    digest,
    megabytes: memory,
    memory_options: property(config.memory, "current").rest,
  };
}

const positive = (value: Json | undefined) => Number(value) || undefined;
const isSet = (name: string) => (state: Attributes) => positive(at(state, name)) !== undefined;

/** Each provider has its own names for the same three settings. A clone inherits what its code leaves out. */
function virtualMachine(
  type: string,
  cores: string[],
  memory: string,
  shapeMemory: (megabytes: number) => Json,
): KindOf<Proxmox> {
  const quantity = (name: string): Field => ({ name, rule: "quantity", take: positive, when: isSet(name) });
  return {
    cloud: "proxmox",
    type,
    global: true,
    identify: (own) => text(own.vm_id || own.vmid) || lastSegment(own.id),
    fields: [...cores.map(quantity), quantity(memory), { name: "machine", take: machineType }],
    listsNamesOnly: true,
    async *list(api) {
      yield (await machines(api)).map(({ vmid, name, template }) => ({ id: text(vmid), name, template }));
    },
    get: (api, id, state) =>
      readMachine(api, id, state).then((live) => live && { ...live, memory: shapeMemory(Number(live.megabytes)) }),
    revert({ id, live, value, changes }, { steps, costs }) {
      const input: JsonObject = { digest: text(live.digest) };
      for (const name of cores.filter((one) => changes(one))) input.cores = Number(value(name));
      if (changes(memory)) input.memory = [text(value(memory)), ...(live.memory_options as string[])].join(",");
      if (changes("machine")) {
        const [main, { rest }] = [text(machineType(value("machine") ?? "")), property(live.machine, "type")];
        if (main === "pc" && isBlank(rest)) input.delete = "machine";
        else input.machine = [main, ...rest].join(",");
      }
      steps.push(
        restStep(
          SERVICE,
          `PUT ${path`nodes/${live.node_name}/qemu/${id}/config`}`,
          input,
          "Restore the VM's configuration",
        ),
      );
      costs.push("A running VM takes the change when it is next stopped and started. Suture does not restart it.");
    },
    permissions: { read: ["VM.Audit"], write: ["VM.Config.CPU", "VM.Config.Memory", "VM.Config.HWType"] },
  };
}

const BPG = "proxmox_virtual_environment_vm";

export const PROXMOX: CloudModule = {
  cloud: "proxmox",
  typePrefix: "proxmox_",
  kinds: [
    {
      ...virtualMachine(BPG, ["cpu.cores"], "memory.dedicated", (dedicated) => [{ dedicated }]),
      inventory: true,
      foreign: (live) => Boolean(live.template),
    },
    { ...virtualMachine("proxmox_vm_qemu", ["cpu.cores", "cores"], "memory", (megabytes) => megabytes), crnType: BPG },
  ] satisfies KindOf<Proxmox>[],
  accountRegion: () => ({}),
  ambient() {
    // A provider block's endpoint is not followed: the code must not choose where the caller's token goes.
    const endpoint = process.env.PROXMOX_VE_ENDPOINT || process.env.PM_API_URL;
    if (!endpoint || !URL.canParse(endpoint))
      throw new UserError("Set PROXMOX_VE_ENDPOINT to the cluster's address, such as https://pve.example.com:8006.");
    return { cloud: "proxmox", endpoint, read: { method: "ambient" }, write: { method: "ambient" } };
  },
  connect: connectProxmox,
  provider: PROXMOX_PROVIDER,
  credentialVariables: /^(PROXMOX|PM)_/,
  terraformEnvironment,
};
