import { expect, test } from "vitest";
import { fakeProvider } from "../../../../../e2e/support/fake-provider";
import type { JsonObject } from "../../../../base/json";
import { UserError } from "../../../../base/user-error";
import type { AttributeSchema, HostedProvider, ResourceSchema } from "../../../../providers/types";
import { findImport } from "./import-id";
import { importResource, minimalConfig } from "./minimal-config";
import { STAND_IN } from "./secrets";

const optional = (type: AttributeSchema["type"], more = {}): AttributeSchema => ({ type, optional: true, ...more });
const SCHEMA: ResourceSchema = {
  version: 0,
  attributes: {
    id: optional("string", { computed: true }),
    arn: { type: "string", computed: true },
    zone: optional("string", { computed: true }),
    zone_id: optional("string", { computed: true }),
    size: optional("number"),
    enabled: optional("bool"),
    force: optional("bool"),
    note: optional("string"),
    key: optional("string", { sensitive: true }),
    tags: optional(["map", "string"]),
  },
  blocks: {
    header: {
      nesting: "list",
      attributes: { name: { type: "string", required: true }, value: { type: "string", required: true } },
      blocks: {},
    },
  },
};
const DEFAULTS: JsonObject = { size: 8, enabled: true, force: false };

/** Fills in defaults and refuses two arguments together, as the old SDK does. */
function providerOf(live: JsonObject, more: Partial<HostedProvider> = {}): HostedProvider {
  const base = fakeProvider(SCHEMA, { a: { arn: "arn:a", ...DEFAULTS, ...live } });
  const filled = (config: JsonObject): JsonObject => ({
    ...config,
    ...Object.fromEntries(Object.entries(DEFAULTS).map(([name, value]) => [name, config[name] ?? value])),
  });
  return {
    ...base,
    plan: async (prior, config) => ({ ...(await base.plan(prior, filled(config))), legacyTypeSystem: true }),
    planNew: (type, config) => base.planNew(type, filled(config)),
    async validate(_, { zone, zone_id }) {
      if (zone && zone_id) throw new UserError('"zone": conflicts with zone_id\n"zone_id": conflicts with zone');
    },
    ...more,
  };
}

async function configOf(live: JsonObject, more?: Partial<HostedProvider>) {
  const provider = providerOf(live, more);
  return minimalConfig(provider, (await importResource(provider, "x_disk", { id: "a" }))!, {
    secrets: ["known-secret"],
  });
}

test.each([
  ["nothing that is a default or computed", {}, {}],
  ["a value that differs from its default", { size: 9 }, { size: 9 }],
  ["false and 0 where the default is another", { enabled: false, size: 0 }, { enabled: false, size: 0 }],
  ["one of two arguments that conflict", { zone: "a", zone_id: "az1" }, { zone: "a" }],
])("writes %s", async (_, live, config) => {
  expect(await configOf(live)).toEqual(expect.objectContaining({ config, secret: [], unkept: [] }));
});

test("ignores an argument with a default that the cloud does not keep", async () => {
  expect(await configOf({ force: null })).toEqual(expect.objectContaining({ config: {}, unkept: ["force"] }));
});

test("leaves out and ignores each secret, however it is known to be one", async () => {
  const written = await configOf({
    key: "marked",
    note: "holds known-secret",
    tags: { Team: "core", db_password: "named" },
    header: [{ name: "X-Api-Key", value: "beside its name" }],
  });
  expect(written.config).toEqual({ tags: { Team: "core" }, header: [{ name: "X-Api-Key", value: STAND_IN }] });
  expect(written.secret).toEqual([["note"], ["key"], ["tags", "db_password"], ["header"]]);
  expect(written.standIns).toEqual(["header"]);
});

test("refuses what the provider rejects or changes whatever the code says", async () => {
  const validate = () => Promise.reject(new UserError("one of key, note must be set"));
  await expect(configOf({ key: "marked" }, { validate })).rejects.toThrow("Its key may hold a secret");
  const plan: HostedProvider["plan"] = async (prior) => ({
    ...(await providerOf({}).plan(prior, {})),
    unknownPaths: [["arn"]],
  });
  await expect(configOf({}, { plan })).rejects.toThrow("Terraform would change its arn.");
});

test("finds the id that imports the same resource as an identity", async () => {
  const provider = providerOf(
    {},
    {
      async import(type, key) {
        const id = "id" in key ? key.id : "b/a@eu";
        if (!/^(a\/b|b\/a)@eu$/.test(id)) throw new UserError("unexpected format");
        return { type, value: { id: `internal-${id}` } };
      },
    },
  );
  const found = await findImport(provider, "x_disk", { identity: { name: "a", zone: "b" } }, "eu");
  expect(found?.importId).toBe("b/a@eu");
});
