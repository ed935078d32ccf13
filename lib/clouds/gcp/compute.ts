import { isObject, type JsonObject } from "../../base/json";
import { at, blocks, lastSegment, text, type Attributes } from "../../drift/attributes";
import { STOPS } from "../costs";
import type { KindOf } from "../kind";
import { path, restStep } from "../rest";
import type { CloudCall } from "../revert";
import type { Google } from "./api";

const shape = (project: string, raw: JsonObject): Attributes => ({
  project,
  name: raw.name,
  zone: lastSegment(raw.zone),
  machine_type: lastSegment(raw.machineType),
  status: raw.status,
  in_group: blocks(at(raw, "metadata.items")).some((item) => item.key === "created-by"),
});

const pathOf = (project: string, id: string) =>
  path`compute/v1/projects/${project}/zones/${id.split("/")[0]}/instances/${lastSegment(id)}`;

function restorePower(id: string, live: Attributes): CloudCall[] {
  if (["TERMINATED", "STOPPING"].includes(text(live.status))) return [];
  return [restStep("compute", `POST ${pathOf(text(live.project), id)}/start`, {}, "Start the VM")];
}

export const computeInstance: KindOf<Google> = {
  cloud: "gcp",
  type: "google_compute_instance",
  aliases: ["google_compute_instance_from_template"],
  global: true,
  identify: (own) => `${lastSegment(own.zone)}/${text(own.name)}`,
  // Google spells N1's custom types without their family.
  fields: [{ name: "machine_type", take: (type) => lastSegment(type).replace(/^n1-custom-/, "custom-") || undefined }],
  async *list(api) {
    for await (const { items } of api.pages("compute", `compute/v1/${api.parent}/aggregated/instances`)) {
      const zones = Object.values(isObject(items) ? items : {});
      yield zones.flatMap((zone) => blocks(at(zone, "instances"))).map((raw) => shape(api.project, raw));
    }
  },
  get: (api, id) => api.find("compute", pathOf(api.project, id)).then((raw) => raw && shape(api.project, raw)),
  revert({ id, live, value, refuse }, { steps, always }) {
    const self = pathOf(text(live.project), id);
    if (text(live.status).startsWith("SUSPEND"))
      refuse("The VM is suspended, and stopping it would lose its memory. Resume or stop it first.");
    if (live.status !== "TERMINATED") steps.push(restStep("compute", `POST ${self}/stop`, {}, "Stop the VM"));
    always.push(...restorePower(id, live));
    const type = lastSegment(value("machine_type"));
    steps.push(
      restStep(
        "compute",
        `POST ${self}/setMachineType`,
        { machineType: `zones/${text(live.zone)}/machineTypes/${type}` },
        `Set the type to ${type}`,
      ),
    );
  },
  power: { fields: STOPS.google_compute_instance, restore: restorePower },
  inventory: true,
  foreign: (live) => live.in_group === true,
  permissions: {
    read: ["compute.instances.get", "compute.instances.list"],
    write: [
      "compute.instances.stop",
      "compute.instances.start",
      "compute.instances.setMachineType",
      "compute.zoneOperations.get",
    ],
  },
};
