import { expect, onTestFinished, test } from "vitest";
import { hcpVariables } from "../../../lib/backends/hcp/variables";
import { startHcp } from "./servers/hcp";

test("HCP variables come weakest first, and sensitive ones are unknown", async () => {
  const hcp = await startHcp("token");
  onTestFinished(hcp.stop);
  hcp.addWorkspace("app");
  const variable = (key, value, more = {}) => ({
    attributes: { key, value, category: "terraform", hcl: false, sensitive: false, ...more },
  });
  const sets = { forced: { priority: true }, global: { global: true }, project: {} };
  hcp.lists.set(
    "workspaces/ws-app/varsets",
    Object.entries(sets).map(([id, more]) => ({ id, attributes: { name: id, ...more } })),
  );
  for (const id of Object.keys(sets)) hcp.lists.set(`varsets/${id}/relationships/vars`, [variable("size", id)]);
  hcp.lists.set("workspaces/ws-app/vars", [
    variable("size", "workspace"),
    variable("password", null, { sensitive: true }),
    variable("TF_VAR_zone", "a", { category: "env" }),
    variable("TF_CLI_ARGS_plan", "-var-file=prod.tfvars", { category: "env" }),
    variable("AWS_REGION", "x", { category: "env" }),
  ]);
  const place = { type: "hcp", hostname: "hcp.test", organization: "acme" };
  const backend = { config: { ...place, prefix: "", endpoint: hcp.url }, secrets: { token: "token" } };
  expect(await hcpVariables({ backend, location: { ...place, workspace: "app", name: "app" } })).toMatchObject([
    { kind: "environment", env: { TF_VAR_zone: "a" } },
    { kind: "environment", env: { TF_CLI_ARGS_plan: "-var-file=prod.tfvars" } },
    { value: "global" },
    { value: "project" },
    { value: "workspace" },
    { kind: "unknown", name: "password" },
    { value: "forced" },
  ]);
});
