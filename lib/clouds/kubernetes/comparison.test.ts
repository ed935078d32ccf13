import { expect, test } from "vitest";
import { comparePlanned } from "../../drift/compare-plan";
import { looksSecret } from "../../secrets/mask";
import { asManifest, asManifestPlan } from "./manifest";

const PROXY = { name: "proxy", image: "proxy:1", env: [{ name: "MODE", value: "fast" }] };
const APP = { name: "app", image: "app:1", tty: false };

/** Each field that differs, and whether it is masked. */
function changesTo(...container: object[]) {
  const planned = { container: [PROXY, APP] };
  const paths = { unknownPaths: [], sensitivePaths: [], replacePaths: [] };
  return comparePlanned({ ...paths, planned, state: planned, live: { container } as any, isInCodeOrder: true }).map(
    ({ difference }) => [difference.field, looksSecret("kubernetes_pod_v1", difference, [])],
  );
}

test("one changed value among several containers is a field of its own", () => {
  expect(changesTo(PROXY, { ...APP, image: "app:2" })).toEqual([["container.image", false]]);
  expect(changesTo({ ...PROXY, env: [{ name: "MODE", value: "slow" }] }, APP)).toEqual([["container.env.value", true]]);
});

test("more than that is the whole list, which is masked if it holds variables", () => {
  expect(changesTo(PROXY, { ...APP, image: "app:2", tty: true })).toEqual([["container", true]]);
  expect(changesTo(PROXY, { ...APP, name: "other" })).toEqual([["container", true]]);
  expect(changesTo({ ...PROXY, env: [...PROXY.env, { name: "KEY", value: "x" }] }, APP)).toEqual([
    ["container.env", true],
  ]);
});

test("a manifest's changed label is planned as the code has it, beside the cluster's own", () => {
  const live = asManifest({ object: { metadata: { name: "web", uid: null, labels: { team: "a", added: "1" } } } });
  const planned = {
    manifest: { metadata: { labels: { team: "b" } } },
    object: { metadata: { name: "web", labels: null } },
  };
  const plan = asManifestPlan({ planned, unknownPaths: [["object", "metadata", "labels"]], replacePaths: [] }, live);
  expect([plan.planned.manifest, plan.unknownPaths]).toEqual([
    { metadata: { name: "web", labels: { team: "b", added: "1" } } },
    [],
  ]);
});
