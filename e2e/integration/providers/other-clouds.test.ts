/** Full scans through real providers other than AWS's, of states that are written out. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { providerReader } from "../../../lib/readers/provider/reader";
import { serveJson } from "../../../lib/sandbox/json-server";
import { scanStack } from "../../../lib/scan/scan";
import { openLocalStack } from "../../../lib/stack/local/open";
import { scanJson, tempFolder } from "../../support";
import { rigProvider } from "../../support/providers";
import { stateFolder } from "../clouds/harness";
import { PARENT, PROJECT, startGoogle } from "../clouds/servers/google";
import { problems } from "./observe";

test("Google's provider compares a type that the sweep does not know", async () => {
  const google = await startGoogle();
  onTestFinished(google.stop);
  const labels = { app: "shop", team: "core" };
  const names = ["same", "edited", "gone"];
  const stored = (name: string) => ({
    ...{ id: `${PARENT}/topics/${name}`, name, project: PROJECT, message_retention_duration: "900s" },
    ...{ labels: { app: "shop" }, terraform_labels: labels, effective_labels: labels, deletion_policy: "DELETE" },
  });
  const provider = `provider "google" {
  project                         = "${PROJECT}"
  default_labels                  = { team = "core" }
  add_terraform_attribution_label = false
}\n`;
  const block = (name: string) => `resource "google_pubsub_topic" "${name}" {
  name                       = "${name}"
  message_retention_duration = "900s"
  labels                     = { app = "shop" }
}\n`;
  const state = Object.fromEntries(names.map((name) => [`google_pubsub_topic.${name}`, stored(name)]));
  const dir = await stateFolder("hashicorp/google", state, provider + names.map(block).join(""));
  const put = (name: string, messageRetentionDuration: string, labels: object) =>
    google.data.set(`topics/${name}`, { name: `${PARENT}/topics/${name}`, messageRetentionDuration, labels });
  put("same", "900s", labels);
  put("edited", "600s", { app: "other", team: "ops" });

  const found = await scanJson(dir, { SUTURE_GOOGLE_ENDPOINT: google.url, GOOGLE_OAUTH_ACCESS_TOKEN: "reader" });
  expect(problems(found)).toEqual({
    "google_pubsub_topic.edited": ["labels.app", "message_retention_duration", "terraform_labels.team"],
    "google_pubsub_topic.gone": ["missing"],
  });
  const changes = found.resource("google_pubsub_topic.edited").changes;
  expect(changes.map(({ origin }) => origin?.line).sort()).toEqual([13, 14, 3]);
  expect(google.requests.filter(({ method }) => method !== "GET")).toEqual([]);
});

test("a resource that crashes its provider is the only one left unchecked", async () => {
  const [real, binary] = [rigProvider("restapi"), join(await tempFolder(), "launcher")];
  // Each process signs in with its own id, so that the server ends the one that asked.
  writeFileSync(binary, `#!/bin/sh\nREST_API_USERNAME=$$ REST_API_PASSWORD=none exec ${real.binary}\n`, {
    mode: 0o755,
  });
  const things = await serveJson(({ path, authorization }) => {
    const id = path.split("/").at(-1);
    if (id === "fatal") process.kill(parseInt(atob(authorization!.replace("Basic ", ""))), "SIGKILL");
    return { body: { id, size: id === "edited" ? 2 : 1 } };
  });
  onTestFinished(things.stop);
  const ids = ["same", "fatal", "edited"];
  const data = (id: string) => JSON.stringify({ id, size: 1 });
  const state = Object.fromEntries(ids.map((id) => [`restapi_object.${id}`, { id, path: "/things", data: data(id) }]));
  const blocks = ids.map(
    (id) => `resource "restapi_object" "${id}" {\n path = "/things"\n data = jsonencode(${data(id)})\n}`,
  );
  const code = [`provider "restapi" {\n uri = "${things.url}"\n}`, ...blocks].join("\n");
  const stack = await openLocalStack(await stateFolder("hashicorp/restapi", state, code));
  onTestFinished(stack.close);

  const hosting = { ...(await stack.providers()), installer: { install: async () => ({ ...real, binary }) } };
  const { report } = await scanStack(stack, providerReader(hosting));
  expect(problems({ report })).toEqual({
    "restapi_object.edited": ["data"],
    "restapi_object.fatal": [expect.stringMatching(/^unchecked: .*crashed/)],
  });
});
