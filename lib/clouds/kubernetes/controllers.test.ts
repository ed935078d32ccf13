import { expect, test } from "vitest";
import { withControlled, withoutAddedItems } from "../../drift/controlled";
import { controlledValues } from "./controllers";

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
