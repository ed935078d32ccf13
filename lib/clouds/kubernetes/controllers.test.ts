import { describe, expect, test } from "vitest";
import { withControlled, withoutAddedItems } from "../../drift/controlled";
import { controlledValues, inspect } from "./controllers";
import { realigned } from "./realign";

/** What an apply would still change once the controllers' values are kept. */
function plannedAfter(planned: any, live: any, fields: Record<string, any>, isScaled = true) {
  const owners = Object.entries(fields).map(([manager, fields]) => ({ manager, fields }));
  return withControlled(planned, controlledValues([], planned, live, owners, isScaled));
}

const count = (replicas: string) => ({ spec: [{ replicas }] });
const REPLICAS = { "f:spec": { "f:replicas": {} } };

test.each([
  [["kube-controller-manager"], true, "5"],
  [["keda"], true, "5"],
  [["kube-controller-manager"], false, "2"],
  [["kubectl"], true, "2"],
  [["python-requests"], true, "2"],
  [["argocd-controller"], true, "2"],
  [["kube-controller-manager", "kubectl"], true, "2"],
  [[], true, "2"],
])("a count owned by %j, with an autoscaler: %s, is held to %s", (managers, isScaled, held) => {
  const fields = Object.fromEntries(managers.map((manager) => [manager, REPLICAS]));
  expect(plannedAfter(count("2"), count("5"), fields, isScaled)).toEqual(count(held));
});

test("of a map, only the keys that a controller added are kept", () => {
  const fields = {
    "mesh-operator": { "f:data": { "f:added": {}, "f:blank": {}, "f:declared": {} } },
    "kubectl-edit": { "f:data": { "f:Added": {} } },
  };
  const live = { data: { declared: "theirs", added: "1", blank: "", Added: "2" } };
  expect(plannedAfter({ data: { declared: "ours" } }, live, fields)).toEqual({
    data: { declared: "ours", added: "1", blank: "" },
  });
});

test("injected items keep their places, at any depth, and a person's does not", () => {
  const mounts = { "f:volumeMounts": { 'k:{"mountPath":"/mesh"}': { ".": {} } } };
  const fields = {
    "mesh-operator": { "f:containers": { 'k:{"name":"mesh"}': { ".": {} }, 'k:{"name":"app"}': mounts } },
    "kubectl-edit": { "f:containers": { 'k:{"name":"shell"}': { ".": {} }, 'k:{"name":"app"}': { "f:image": {} } } },
  };
  const volume_mount = [{ mount_path: "/mesh" }, { mount_path: "/data" }];
  const live = { container: [{ name: "mesh" }, { name: "app", image: "2", volume_mount }, { name: "shell" }] };
  const planned = { container: [{ name: "app", image: "1", volume_mount: volume_mount.slice(1) }] };
  expect(plannedAfter(planned, live, fields)).toEqual({
    container: [{ name: "mesh" }, { name: "app", image: "1", volume_mount }],
  });
  const owners = Object.entries(fields).map(([manager, fields]) => ({ manager, fields }));
  expect(withoutAddedItems(live, controlledValues([], planned, live, owners, false))).toEqual({
    container: [{ ...planned.container[0], image: "2" }, { name: "shell" }],
  });
});

describe("a container that the code lacks", () => {
  const [APP, MESH] = ["app", "mesh"].map((name) => `k:{"name":"${name}"}`);
  const [app, mesh] = [{ name: "app" }, { name: "mesh" }];
  const whole = { ".": {}, "f:name": {} };
  const owning = (containers: object) => ({ "f:spec": { "f:containers": containers } });

  test.each([
    ["nobody wrote", { HashiCorp: { [APP]: whole } }, true],
    ["a revert gave defaults", { HashiCorp: { [APP]: whole, [MESH]: { "f:tty": {} } } }, true],
    ["an apply made", { HashiCorp: { [APP]: whole, [MESH]: whole } }, false],
    ["a person added", { HashiCorp: { [APP]: whole }, kubectl: { [MESH]: whole } }, false],
    ["a person edited", { HashiCorp: { [APP]: whole }, kubectl: { [MESH]: { "f:image": {} } } }, false],
    ["is in a list that a person owns as a whole", { kubectl: {} }, false],
    ["is in an object with no record of its writers", {}, false],
  ])("and that %s", (_, managers, isKept) => {
    const fields = Object.fromEntries(Object.entries(managers).map(([name, list]) => [name, owning(list)]));
    const planned = plannedAfter({ spec: [{ container: [app] }] }, { spec: [{ container: [mesh, app] }] }, fields);
    expect(planned.spec[0].container).toEqual(isKept ? [mesh, app] : [app]);
  });

  test.each([
    [[app], ["An admission webhook"]],
    [[mesh, app], []],
  ])("and that Terraform owns after applying the manifest's %j is put down to %j", async (applied, by) => {
    const object = (containers: object[]) => ({ apiVersion: "v1", kind: "Pod", metadata: app, spec: { containers } });
    const managedFields = [{ manager: "Terraform", fieldsV1: owning({ [APP]: whole, [MESH]: whole }) }];
    const objects: any = { metadata: async () => ({ managedFields }) };
    const seen = await inspect(objects, "kubernetes_manifest", { manifest: { value: object(applied) } } as any);
    const [planned, live] = [[app], [mesh, app]].map((list): any => ({ manifest: object(list) }));
    expect(seen!.controlled!(planned, live).map((one) => one.by)).toEqual(by);
  });

  test("lends the code's own container nothing, unless the code or a default says the same", () => {
    const inPod = (container: object): any => ({ spec: [{ container: [container] }] });
    const planned = inPod({ image_pull_policy: "Always", resources: [{ limits: { cpu: "1" } }], tty: false });
    const live = inPod({ image_pull_policy: "Never", resources: [], tty: true });
    const path = ["spec", 0, "container", 0];
    const added = [{ path, addedAt: path, value: mesh, by: "mesh-operator" }];
    expect(realigned(planned, live, added, (at) => at.at(-1) === "image_pull_policy")).toEqual(
      inPod({ image_pull_policy: "Always", resources: [], tty: false }),
    );
  });
});
