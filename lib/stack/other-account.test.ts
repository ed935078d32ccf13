import { devNull } from "node:os";
import { describe, expect, test, vi } from "vitest";
import { stateOf } from "../../e2e/integration/scan/fake-stack";
import { tempFolder } from "../../e2e/support/folders";
import { type Account, accountConfigSchema } from "../clouds";
import { placeIn } from "../clouds/other/account";
import type { BlockSchema } from "../providers/types";
import { overrideFiles } from "../readers/plan/provider-overrides";
import type { RegisteredAccount } from "./connect";
import { openLocalCode } from "./local/code";
import { accountSettings } from "./other-account";
import { secretPathsIn, settingFields } from "./other-account-fields";
import { otherAccountFor, otherProviderUse } from "./other-provider-pairing";
import { accountAccess } from "./provider-access";

const SOURCE = "acme/thing";
const text = { type: "string", optional: true } as const;
const block = (attributes: BlockSchema["attributes"], more = {}) => ({
  attributes,
  blocks: {},
  nesting: "list" as const,
  ...more,
});
const SCHEMA: BlockSchema = {
  attributes: {
    base_url: text,
    port: { type: "number", optional: true },
    username: text,
    token: text,
    token_name: text,
    pin: { ...text, sensitive: true },
    iam_auth: { type: "bool", optional: true },
    labels: { type: ["map", "string"], optional: true },
    helper_command: text,
    derived: { type: "string", computed: true },
  },
  blocks: {
    app: block({ id: { type: "string", required: true }, pem_file: text }),
    headers: block({ name: text, value: text }),
    endpoints: block({ api: text }),
    features: block({}, { minItems: 1 }),
    exec: block({ args: text }),
  },
};

function accountWith(read: object, secrets: Account["secrets"] = {}, write?: object, source = SOURCE): Account {
  const config = { cloud: "other", source, read: { settings: read }, write: write && { settings: write } };
  return { config: accountConfigSchema.parse(config), secrets };
}

async function evaluate(body: string) {
  const code = `variable "unknown" {}\nprovider "thing" {\n${body}\n}\n`;
  return (await openLocalCode(await tempFolder({ "main.tf": code }))).configuration.evaluate();
}

describe("settings", () => {
  const fields = settingFields(SOURCE, SCHEMA);

  test("what the schema marks, what a name tells and what a value shows are secret", () => {
    const all = { username: "a", token: "a", token_name: "a", pin: "a", iam_auth: true, labels: { team: "a" } };
    const blocks = { app: { id: "1", pem_file: "a" }, headers: { value: "a" } };
    expect(secretPathsIn(fields, { ...all, ...blocks }).map((path) => path.join("."))).toEqual([
      "token",
      "pin",
      "app.pem_file",
      "headers.value",
    ]);
    const shown = { base_url: "https://me:hunter2@example.com", labels: { password: "hunter2" } };
    expect(secretPathsIn(fields, shown)).toEqual([["base_url"], ["labels"]]);
  });

  test.each([
    [{ exec: { args: "a" } }, "exec is not a setting that Suture can give acme/thing 1.0.0"],
    [{ helper_command: "a" }, "helper_command is not a setting"],
    [{ derived: "a" }, "derived is not a setting"],
    [{ address: "https://example.com" }, "address is not a setting"],
    [{ port: "eighty" }, "port must be a number"],
    [{ iam_auth: "yes" }, "iam_auth must be true or false"],
    [{ labels: "team=a" }, "labels must be JSON"],
    [{ labels: ["a"] }, "needs labels to be of type map"],
    [{ app: [{ id: "1" }, { id: "2" }] }, "app is a block. Give one"],
    [{ app: {} }, "The provider requires app.id"],
  ])("%j is refused", (read, message) => {
    expect(() => accountSettings(accountWith(read), "read", "1.0.0", SCHEMA)).toThrow(message);
  });

  test("an edit that leaves the settings out does not erase them", () => {
    expect(() => accountConfigSchema.parse({ cloud: "other", source: SOURCE })).toThrow("settings are lacking");
  });

  test("a form's texts get their types, and a secret joins its block", () => {
    const read = { port: "8080", iam_auth: "false", labels: '{"team":"é"}', app: { id: "1" } };
    const account = accountWith(read, { read: { settings: { app: { pem_file: "pem" } } } });
    const { settings, whole } = accountSettings(account, "read", "1.0.0", SCHEMA);
    expect(JSON.stringify(settings)).not.toContain("pem");
    expect(whole).toMatchObject({
      port: 8080,
      iam_auth: false,
      labels: { team: "é" },
      app: [{ id: "1", pem_file: "pem" }],
      features: [{}],
      token: null,
    });
  });

  test("reverts go where scans go, with none of the scans' credentials", () => {
    const read = { port: 1, username: "reader", app: { id: "1" }, endpoints: { api: "here" } };
    const secrets = {
      read: { settings: { token: "read", base_url: "https://a:b@here" } },
      write: { settings: { pin: "write" } },
    };
    const written = (write: object) =>
      accountSettings(accountWith(read, secrets, write), "write", "1.0.0", SCHEMA).whole;
    expect(written({ username: "writer" })).toMatchObject({
      port: 1,
      base_url: "https://a:b@here",
      endpoints: [{ api: "here" }],
      username: "writer",
      pin: "write",
      token: null,
      app: [],
    });
    expect(() => written({ port: 2 })).toThrow("Reverts use the port of scans");
  });

  test("the provider gets none of the server's variables, and Vault's makes no child token", async () => {
    vi.stubEnv("VAULT_TOKEN", "the server's");
    const schema = {
      attributes: { token: text, skip_child_token: { type: "bool", optional: true } as const },
      blocks: {},
    };
    const account = accountWith({}, { read: { settings: { token: "own" } } }, undefined, "hashicorp/vault");
    const { settings, credentials } = accountAccess(account, "read", "5.0.0", schema);
    const { env, settings: secret } = await credentials();
    expect([settings, secret, env.HOME, env.VAULT_TOKEN]).toEqual([
      { skip_child_token: true },
      { token: "own" },
      devNull,
      undefined,
    ]);
  });
});

describe("pairing", () => {
  const registered = (name: string, settings: Record<string, string>, source = SOURCE) =>
    ({
      id: name,
      name,
      cloud: "other",
      other: { source, place: placeIn(settings), revision: "" },
    }) as RegisteredAccount;
  const [one, two] = ["one", "two"].map((name) =>
    registered(name, { base_url: `https://${name}.example/`, owner: "Acme" }),
  );
  async function paired(body: string, accounts = [one, two], choices = {}) {
    const [instance] = stateOf({ "thing_item.a": {} }).instances.values();
    const provider = { ...instance.provider, name: "thing", source: `registry.terraform.io/${SOURCE}` };
    const found = otherAccountFor(
      otherProviderUse([{ ...instance, provider }], await evaluate(body)),
      accounts,
      choices,
    );
    return "why" in found ? found.why : found.name;
  }

  test("the block's place picks the account, however it is spelt", async () => {
    expect(await paired('base_url = "https://TWO.example"\nowner = "acme"\ntoken = var.unknown')).toBe("two");
    expect(await paired("", [one, registered("fork", {}, "someone/thing")])).toBe("one");
  });

  test("none is guessed, and the reason shows no value", async () => {
    expect(await paired('owner = "acme"')).toContain("one and two fit the provider thing equally well");
    expect(await paired("base_url = var.unknown", [one])).toContain("sets base_url, which could not be evaluated");
    expect(await paired('base_url = "https://a:hunter2@one.example"\nport = 1', [one])).toBe(
      "No account of acme/thing has the base_url and port that the block of thing sets. Add one, or choose an account in the stack's settings.",
    );
  });

  test("a choice overrules the block, and no other account stands in for one that is gone", async () => {
    expect(await paired("base_url = var.unknown", [one, two], { thing: { accountId: "two" } })).toBe("two");
    expect(await paired("", [one], { thing: { accountId: "two" } })).toContain("is gone");
  });
});

test("Terraform's override replaces all that the block sets, and holds no value", async () => {
  const { whole } = accountSettings(accountWith({}, { read: { settings: { token: "planted" } } }), "read", "1", SCHEMA);
  const filesFor = async (body: string) =>
    overrideFiles({ block: (await evaluate(body)).providers[0], schema: SCHEMA, names: ["token"], values: whole });
  const files = await filesFor('alias = "b"\nbase_url = "https://elsewhere.invalid"\nexec {\nargs = "a"\n}');
  const override = files["~suture.thing.b_override.tf"];
  for (const part of ['alias = "b"', "base_url = jsondecode(", "token = jsondecode(", 'dynamic "exec"'])
    expect(override).toContain(part);
  expect(override).not.toContain("planted");
  expect(JSON.parse(files["~suture.thing.b.json"])).toMatchObject({ base_url: null, exec: [], token: "planted" });
  await expect(filesFor('newer = "a"')).rejects.toThrow("no argument newer");
});
