import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { tempFolder } from "../../../e2e/support/folders";
import type { DeclaredBody } from "../../code/hcl/types";
import { selfSignedCertificate } from "../../sandbox/azure/certificate";
import { TENANT } from "../../sandbox/azure/entra";
import { type AzureServer, startAzure, SUBSCRIPTION } from "../../sandbox/azure/server";
import { serveJson } from "../../sandbox/json-server";
import { ambientAccounts } from "../../stack/connect";
import {
  type Account,
  accountConfigSchema,
  cloudModule,
  kindOfParent,
  openSession,
  parentOfType,
  planRevert,
} from "..";
import { withRemovals } from "../part";
import { doubtAbsence } from "./absence";
import { ambientAccount } from "./ambient";
import { readCertificate } from "./certificate";
import { AZURE_EVENTS, POLL } from "./events";
import { AZURE_PROVIDER, terraformEnvironment } from "./provider";
import { SECURITY_RULES } from "./security-rules";
import { managerOf } from "./tokens";
import { importIdOf, terraformTypeOf } from "./types";

const GROUP = `/subscriptions/${SUBSCRIPTION}/resourceGroups/Shop`;
const WEB = `${GROUP}/providers/Microsoft.Network/networkSecurityGroups/web`;

let azure: AzureServer;
beforeAll(async () => void (azure = await startAzure()));
afterAll(() => azure.stop());
beforeEach(() => {
  for (const name of Object.keys(process.env))
    if (/^(ARM_|AZURE_|ACTIONS_ID_|SYSTEM_|SSL_CERT_)|_PROXY$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("ARM_USE_CLI", "false");
});
afterEach(() => void vi.unstubAllEnvs());

function accountWith(auth: object, secret: object = {}): Account {
  const place = { subscriptionId: SUBSCRIPTION, tenantId: TENANT, endpoint: azure.url, ca: azure.ca };
  const config = accountConfigSchema.parse({ cloud: "azure", ...place, read: auth, write: auth });
  return { config, secrets: { read: secret, write: secret } };
}

function accountOf(role: "Reader" | "Owner" | "none"): Account {
  const { clientId, secret } = azure.entra.add(role);
  return accountWith({ method: "secret", clientId }, { clientSecret: secret });
}

const blockOf = (settings: Record<string, unknown>) =>
  ({
    get: ([name]: string[]) => (name! in settings ? { status: "known", value: settings[name!] } : { status: "unset" }),
  }) as unknown as DeclaredBody;

describe("signing in", () => {
  test("with workload identity, the providers get the token and no other way in", async () => {
    const { clientId } = azure.entra.add("Reader", { federatedToken: "from-kubernetes" });
    vi.stubEnv("AZURE_FEDERATED_TOKEN_FILE", join(await tempFolder({ token: "from-kubernetes\n" }), "token"));
    const account = accountWith({ method: "workload", clientId });
    expect(await openSession(account).identity()).toMatchObject({ account: SUBSCRIPTION, tenant: TENANT });
    expect(await terraformEnvironment(account, "read")).toMatchObject({
      ...{ ARM_OIDC_TOKEN: "from-kubernetes", ARM_USE_OIDC: "true", ARM_USE_CLI: "false", ARM_USE_MSI: "false" },
      ...{ ARM_SUBSCRIPTION_ID: SUBSCRIPTION, ARM_METADATA_HOSTNAME: new URL(azure.url).host },
    });
  });

  test("with a .pfx file that the variables name", async () => {
    const { key, cert } = await selfSignedCertificate();
    const { clientId } = azure.entra.add("Reader", { certificate: cert });
    const { base64, password } = (await readCertificate((cert + key).replace(/\r?\n/g, "\r\n"))).pkcs12();
    const folder = await tempFolder({ "client.pfx": Buffer.from(base64, "base64") });
    vi.stubEnv("ARM_CLIENT_CERTIFICATE_PATH", join(folder, "client.pfx"));
    const identity = () => openSession(accountWith({ method: "ambient", clientId })).identity();
    await expect(identity()).rejects.toThrow("check its password");
    vi.stubEnv("ARM_CLIENT_CERTIFICATE_PASSWORD", password);
    expect((await identity()).principal).toBe(`application ${clientId}`);
  });

  test("with the token that a pipeline gives on request", async () => {
    const { clientId } = azure.entra.add("Reader", { federatedToken: "from-actions" });
    const actions = await serveJson(() => ({ body: { value: "from-actions" } }));
    vi.stubEnv("ACTIONS_ID_TOKEN_REQUEST_URL", `${actions.url}/token?api-version=2`);
    vi.stubEnv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "job");
    const session = openSession(accountWith({ method: "ambient", clientId, switches: { use_oidc: true } }));
    const { env } = await session.providerCredentials().finally(actions.stop);
    expect([env.ARM_OIDC_REQUEST_TOKEN, actions.requests[0]!.query.get("audience")]).toEqual([
      "job",
      "api://AzureADTokenExchange",
    ]);
  });

  test("with az login, which the providers are then let use", async () => {
    const { clientId: client_id, secret: client_secret } = azure.entra.add("Reader");
    const { body } = azure.entra.grant({ path: `/${TENANT}/`, body: { client_id, client_secret } } as never) as any;
    const folder = await tempFolder();
    const reply = JSON.stringify({ accessToken: body.access_token, expires_on: Math.floor(Date.now() / 1000) + 3600 });
    await writeFile(join(folder, "az"), `#!/bin/sh\necho '${reply}'\n`, { mode: 0o755 });
    vi.stubEnv("PATH", folder);
    vi.stubEnv("ARM_USE_CLI", undefined);
    const { env } = await openSession(accountWith({ method: "ambient" })).providerCredentials();
    expect(env).toMatchObject({ PATH: folder, ARM_USE_CLI: "true", ARM_USE_MSI: "false" });
  });

  test("a principal with no role is told to get one", async () => {
    await expect(openSession(accountOf("none")).identity()).rejects.toThrow("have no role in it. Grant them Reader.");
  });

  test("a sovereign cloud has its own hosts", () => {
    vi.stubEnv("ARM_ENVIRONMENT", "USGovernmentL4");
    expect(managerOf(ambientAccount([]).config as never)).toBe("https://management.usgovcloudapi.net");
  });
});

describe("a provider block", () => {
  test("cannot send the user's credentials to a host of its own", () => {
    vi.stubEnv("ARM_CLIENT_SECRET", "users");
    const block = { metadata_host: "elsewhere.invalid", client_id: "its-id" };
    expect(() => ambientAccount([], blockOf(block))).toThrow("lets no repository choose where your credentials go");
    const own = ambientAccount([], blockOf({ ...block, client_secret: "its-own" }));
    expect([own.config.read, own.secrets!.read!.clientSecret]).toEqual([
      { method: "secret", clientId: "its-id" },
      "its-own",
    ]);
  });

  test("may hold all its own settings", async () => {
    const { clientId: client_id, secret: client_secret } = azure.entra.add("Reader");
    vi.stubEnv("SSL_CERT_FILE", join(await tempFolder({ ca: azure.ca }), "ca"));
    const place = { metadata_host: new URL(azure.url).host, subscription_id: SUBSCRIPTION, tenant_id: TENANT };
    const declared = cloudModule("azure").blockAccount!(blockOf({ ...place, client_id, client_secret }));
    const { session } = (await ambientAccounts().connect({ ...declared, cloud: "azure" } as never)) as any;
    expect((await session.identity()).account).toBe(SUBSCRIPTION);
  });

  test("is refused when it is for another tenant", async () => {
    const request = { name: "hashicorp/azuread", config: accountOf("Reader").config, identity: { tenant: TENANT } };
    const configured = AZURE_PROVIDER.configure({ ...request, declared: { tenant_id: SUBSCRIPTION } } as never);
    await expect(configured).rejects.toThrow(`but the credentials are for ${TENANT}`);
  });
});

test.each([
  ["azurerm_subnet", `${GROUP}/providers/x`, [], undefined],
  ["azurerm_subnet", "/subscriptions/other/resourceGroups/x", [], "in the subscription other"],
  ["azurerm_management_group", "/providers/Microsoft.Management/managementGroups/x", [], "outside any subscription"],
  [
    "azurerm_key_vault_key",
    "https://a.vault.azure.net/keys/k",
    [{ vault_uri: "https://ab.vault.azure.net/" }],
    "can see",
  ],
  [
    "azurerm_key_vault_key",
    "https://a.vault.azure.net/keys/k",
    [{ vault_uri: "https://a.vault.azure.net/" }],
    undefined,
  ],
  ["azuread_group", "/groups/1", [], "for its tenant"],
  ["azuread_group", "/groups/1", [{ id: "/groups/2" }], undefined],
])("whether %s at %s is gone, having found %j", (type, id, found, doubt) => {
  const said = doubtAbsence({ type, attributes: { id }, account: SUBSCRIPTION, found });
  expect(said).toEqual(doubt && expect.stringContaining(doubt));
});

test("an id from Resource Graph is spelt as the provider's import demands", () => {
  const id = `/subscriptions/${SUBSCRIPTION}/resourcegroups/SHOP/providers/microsoft.sql/SERVERS/Main/Databases/Orders`;
  expect(importIdOf(id, GROUP)).toBe(`${GROUP}/providers/Microsoft.Sql/servers/Main/databases/Orders`);
  expect(terraformTypeOf("microsoft.web/sites", { kind: "functionapp,linux" })).toBe("azurerm_linux_function_app");
  expect(terraformTypeOf("microsoft.compute/virtualmachines")).toBeUndefined();
});

test("a rule that lets everybody in is a stray, whatever its name", () => {
  const rule = { name: "SecurityCenter-JITRule_1", direction: "Inbound", access: "Allow" };
  const isBuiltIn = (source_address_prefix: string) =>
    SECURITY_RULES.isBuiltIn!({ ...rule, source_address_prefix }, {});
  expect(["198.51.100.7", "*", "0.0.0.0/0", "Internet"].map(isBuiltIn)).toEqual([true, false, false, false]);
});

test("a stray rule is removed, twice if need be, and an undo puts it back as it was", async () => {
  const properties = {
    ...{ priority: 200, direction: "Inbound", access: "Allow", protocol: "Tcp", description: "For Dana" },
    ...{ sourcePortRange: "*", destinationPortRanges: ["22", "23"], sourceAddressPrefix: "*" },
    destinationApplicationSecurityGroups: [{ id: `${GROUP}/providers/Microsoft.Network/applicationSecurityGroups/a` }],
  };
  azure.resources.put(WEB, { location: "westeurope", properties: { securityRules: [{ name: "Ssh", properties }] } });
  const session = openSession(accountOf("Owner"), { access: "write" });
  const parent = parentOfType("azurerm_network_security_group")!;
  const [kind, target] = [withRemovals(kindOfParent(parent), parent.parts), { id: WEB.toLowerCase(), region: "" }];
  const live = async () => ((await session.readFresh(kind, target)) as any).live;
  async function run(times: number, change: object) {
    const { plan } = planRevert(kind, target, await live(), [{ field: "security_rule", value: [], ...change }]) as any;
    for (const step of Array(times).fill(plan.steps).flat()) await session.run(step, "");
  }
  const rules = (await live()).security_rule;
  await run(2, { added: rules });
  expect((await live()).security_rule).toEqual([]);
  await run(1, { removed: rules });
  expect(azure.resources.list(`${WEB}/securityRules`)).toMatchObject([{ name: "Ssh", properties }]);
});

test("changes come again until they are acknowledged, and a late one is not skipped", async () => {
  POLL.everyMs = 0;
  const { changes } = azure.resources;
  changes.length = 0;
  const source = AZURE_EVENTS.open(accountOf("Reader"));
  azure.resources.put(GROUP, { location: "westeurope" });
  azure.resources.patch(GROUP, { tags: { secret: "planted" } });
  const late = changes.pop()!;
  const first = await source.receive();
  expect((await source.receive()).deliveries).toEqual(first.deliveries);
  await source.acknowledge(first.deliveries);
  changes.push(late);
  const second = await source.receive(first.cursor);
  expect([first, second].map(({ deliveries }) => deliveries.flatMap(({ events }) => events))).toMatchObject([
    [{ action: "Microsoft.Resources/resourceGroups/create", account: SUBSCRIPTION, candidates: [GROUP] }],
    [{ action: "Microsoft.Resources/tags/write", actor: { person: "on-call@example.com", via: "console" } }],
  ]);
  expect(JSON.stringify(second)).not.toContain("planted");
});
