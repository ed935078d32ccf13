/** The real azurerm and azuread providers on the loopback server, with real Terraform as the oracle. */
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { scanFolder } from "../../../lib/cli/scan-subject";
import type { Report } from "../../../lib/report/types";
import { selfSignedCertificate } from "../../../lib/sandbox/azure/certificate";
import { type Principal, TENANT } from "../../../lib/sandbox/azure/entra";
import { isAzureWrite, SUBSCRIPTION } from "../../../lib/sandbox/azure/server";
import { SYSTEM } from "../../../lib/server/access/roles";
import { importConfiguration } from "../../../lib/server/configuration/import";
import { POLL } from "../../../lib/clouds/azure/events";
import { openAccounts } from "../../../lib/server/connections/account-sessions";
import { listenForEvents } from "../../../lib/server/events/sources/listener";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { inventoryRunner } from "../../../lib/server/scans/inventory-runner";
import { scanJob } from "../../../lib/server/scans/job";
import { storedReport } from "../../../lib/server/scans/stored-report";
import { terraformRunner } from "../../../lib/server/scans/terraform-runner";
import { accountFor } from "../../../lib/stack/connect";
import { providerUses } from "../../../lib/stack/provider-uses";
import { type LocalStack, openLocalStack } from "../../../lib/stack/local/open";
import { openShared } from "../../../lib/stack/local/shared";
import { planSurgery } from "../../../lib/surgery/plan/planner";
import { checkPolicy } from "../../../lib/surgery/policy/check";
import { pending } from "../../support/pending";
import { stubEnvs, stubSettings } from "../../support/stubs";
import { executeInMemory, memoryVault } from "../../support/surgery";
import { byArgument, plannedArguments, problems } from "../providers/observe";
import { everythingStored, onSqlite, runDue } from "../server/installation";
import { APPLICATION, applyEstate, assignment, changeInPortal, groupId, network } from "./estate";

let estate: Awaited<ReturnType<typeof applyEstate>>;
let shared: ReturnType<typeof openShared>;

const crnOf = (type: string, id: string) => `crn:azure:${SUBSCRIPTION}::${type}:${id.toLowerCase()}`;
const resultOf = (report: Report, address: string) => report.resources.find((one) => one.address === address)!;
const managedIn = (report: Report) => ({ ...report, resources: report.resources.filter(({ address }) => address) });

function signInAs(principal: typeof estate.owner) {
  shared?.close();
  stubEnvs(estate.envOf(principal));
  shared = openShared({});
}

const open = (): Promise<LocalStack> => openLocalStack(estate.repository.path, {}, { shared });
const scan = async (flags = {}) => (await scanFolder(await open(), flags as never, () => {})).report;

async function writesDuring(work: () => Promise<unknown>): Promise<string[]> {
  const from = estate.azure.requests.length;
  await work();
  const writes = estate.azure.requests.slice(from).filter(isAzureWrite);
  return writes.map(({ method, path }) => `${method} ${path}`);
}

/** A change to the code is merged at once. */
async function repair(kind: "revert" | "accept" | "adopt", targets: string[], deep?: boolean) {
  const [stack, vault] = [await open(), memoryVault()];
  const plan = await planSurgery(stack, { kind, deep, targets: targets.map((target) => ({ target })) }, vault);
  expect(await executeInMemory(plan, stack, vault)).toMatchObject({ status: "succeeded" });
  const branch = await estate.repository.git("branch", "--no-merged", "main", "--format=%(refname:short)");
  if (branch) await estate.repository.git("merge", "--ff-only", branch);
}

const STRAYS = {
  "azurerm_network_security_group.web": ["security_rule"],
  "azurerm_network_security_group.data": ["security_rule"],
  "azurerm_resource_group.audit": ["role_assignments"],
  "azurerm_resource_group.main": ["role_assignments"],
};

let clean: Report, drifted: Report, deep: Report, oracle: Record<string, string[]>, writes: string[];

beforeAll(async () => {
  estate = await applyEstate();
  // With the right to write, so that only Suture keeps a scan from writing.
  signInAs(estate.owner);
  writes = await writesDuring(async () => {
    clean = await scan({ unmanaged: true });
    changeInPortal(estate.azure);
    drifted = await scan({ unmanaged: true, who: true });
    deep = await scan({ deep: true });
  });
  oracle = plannedArguments(await estate.terraform.plan());
});
afterAll(async () => {
  shared?.close();
  vi.unstubAllEnvs();
  await estate?.azure.stop();
});

test("what Terraform applied is in sync, in twelve types", () => {
  expect(problems({ report: clean })).toEqual({});
  expect(new Set(clean.resources.map(({ type }) => type)).size).toBe(12);
  expect(resultOf(clean, "azurerm_virtual_network.main").crn).toBe(
    crnOf("azurerm_virtual_network", network("virtualNetworks/Shop-Net")),
  );
});

test("a full and a deep scan name what Terraform's plan names, and the strays that it does not", () => {
  expect(Object.keys(oracle)).toHaveLength(10);
  expect(byArgument(problems({ report: managedIn(drifted) }))).toEqual({ ...oracle, ...STRAYS });
  expect(byArgument(problems({ report: deep }))).toEqual({ ...oracle, ...STRAYS });
  const added = (address: string) => resultOf(drifted, address).changes[0]!.added;
  expect(added("azurerm_network_security_group.web")).toMatchObject([{ name: "ssh", protocol: "Tcp" }]);
  expect(added("azurerm_network_security_group.data")).toMatchObject([{ name: "Reports" }]);
  expect(added("azurerm_resource_group.audit")).toMatchObject([{ role: "Owner" }]);
  expect(resultOf(drifted, "azurerm_public_ip.front").changes).toMatchObject([
    { declared: 5, live: 30, origin: { file: "main.tf", line: 98 } },
  ]);
});

test("no scan writes, though the same code makes Terraform register a resource provider", () => {
  expect(writes).toEqual([]);
  expect(estate.azure.requests.filter(({ path }) => path.endsWith("/register"))).not.toEqual([]);
});

test("a change names its author", () => {
  const actorOf = (address: string) => (resultOf(drifted, address).changes[0] ?? resultOf(drifted, address)).actor;
  for (const address of ["public_ip.front", "network_security_group.web"])
    expect(actorOf(`azurerm_${address}`), address).toMatchObject({ name: "lee@example.com", via: "cli" });
  for (const address of [
    "subnet.web",
    "network_security_rule.https",
    "virtual_network.main",
    "user_assigned_identity.deploy",
  ])
    expect(actorOf(`azurerm_${address}`), address).toMatchObject({ name: "on-call@example.com", via: "console" });
  expect(actorOf("azurerm_resource_group.audit")).toBeUndefined();
});

test("Resource Graph gives what no state manages, less what Azure made", () => {
  expect(drifted.resources.filter(({ status }) => status === "unmanaged").map(({ crn }) => crn)).toEqual([
    crnOf("azure.maps.accounts", `${groupId("Shop")}/providers/Microsoft.Maps/accounts/atlas`),
    crnOf("azurerm_network_security_group", network("networkSecurityGroups/By-Hand")),
  ]);
  expect(drifted.searches).toMatchObject([{ account: SUBSCRIPTION, notSearched: [{ cause: "not-listable" }] }]);
});

test("with wrong credentials, or none for the subscription, nothing is in sync or missing", async () => {
  signInAs({ ...estate.reader, secret: "mistyped" });
  const wrong = await scan();
  expect(new Set(Object.values(problems({ report: wrong })).flat())).toEqual(
    new Set([expect.stringMatching(/^unchecked: Azure rejected the credentials \(AADSTS7000215\): the client secret/)]),
  );
  expect(wrong.summary.unchecked).toBe(wrong.resources.length);

  // Azure then answers 404 for each resource, which the provider would take for "deleted".
  const known = estate.azure.subscriptions.splice(0);
  signInAs(estate.reader);
  const elsewhere = await scan().finally(() => estate.azure.subscriptions.push(...known));
  for (const { type, status, reason } of elsewhere.resources.filter(({ type }) => type.startsWith("azurerm_")))
    expect([status, reason], type).toEqual(["unchecked", expect.stringContaining("is not in this tenant")]);
});

test("a CRN in the portal's case names a resource, and protects it", async () => {
  const target = `crn:azure:${SUBSCRIPTION}::azurerm_role_assignment:${assignment("Audit", 1)}`;
  const stack = await open();
  const plan = await planSurgery(stack, { kind: "excise", targets: [{ target }] }, memoryVault());
  expect((await checkPolicy(plan, stack)).blockers).toEqual([
    expect.stringContaining("azurerm_role_assignment.auditors is protected"),
  ]);
});

onSqlite(
  "a subscription as the server's account",
  () => {
    let accountId: string, stackId: string;
    const OTHER = "5ab5c41b-0000-4000-8000-000000000002";
    let narrow: Principal;
    const lastReport = async () =>
      storedReport(await db().scan.findFirstOrThrow({ where: { stackId }, orderBy: { queuedAt: "desc" } }));
    const scanDue = () => runDue(scanJob({ terraform: terraformRunner, inventory: inventoryRunner }));
    const findings = () => db().finding.findMany({ where: { stackId, resolvedAt: null } });

    beforeAll(async () => {
      const { azure, repository } = estate;
      const { key, cert } = await selfSignedCertificate();
      narrow = azure.entra.add("Reader", { certificate: cert, denied: /publicIPAddresses/ });
      // The server must use the account's credentials, and none that its environment holds.
      signInAs({ ...estate.owner, secret: "not-the-accounts" });
      const file = {
        version: 1,
        accounts: [
          {
            ...{ name: "shop", cloud: "azure", subscriptionId: SUBSCRIPTION.toUpperCase(), tenantId: TENANT },
            ...{ endpoint: azure.url, ca: azure.ca, events: { source: "resource-graph" } },
            read: { method: "certificate", clientId: narrow.clientId },
            secrets: { read: { certificate: { env: "AZURE_CERTIFICATE" } } },
          },
        ],
        backends: [{ name: "disk", type: "local", folder: repository.path }],
        repositories: [{ name: "code", path: repository.path }],
        stacks: [{ name: "shop", backend: "disk", repository: "code", root: ".", state: "terraform.tfstate" }],
      };
      await importConfiguration(SYSTEM, {
        name: "suture.yml",
        text: JSON.stringify(file),
        readSecret: () => key + cert,
      });
      accountId = (await db().account.findFirstOrThrow()).id;
      stackId = (await db().stack.findFirstOrThrow({ where: { name: "shop" } })).id;
      await use.queueAllScans(SYSTEM, {});
      await scanDue();
    });

    test("a certificate signs in, and a denial leaves only that resource unchecked", async () => {
      const report = await lastReport();
      expect(byArgument(problems({ report }))).toEqual({
        ...{ ...oracle, ...STRAYS },
        "azurerm_public_ip.front": ["unchecked: Access was denied"],
      });
      expect(await everythingStored()).not.toContain("PRIVATE KEY");
    });

    test("a change in Resource Graph brings a read of that resource, and names its author", async () => {
      stubSettings(POLL, { everyMs: 50 });
      estate.azure.resources.changes.length = 0;
      const author = { changedBy: "kim@example.com", clientType: "Azure Portal" };
      const table = network("routeTables/egress");
      estate.azure.resources.patch(table, { tags: { cost: "high" } }, author);
      const stop = listenForEvents();
      await expect.poll(() => db().reread.count()).toBeGreaterThan(0);
      await stop();
      expect((await db().reread.findMany()).map(({ target }) => target).sort()).toEqual([
        "azurerm_route.default",
        "azurerm_route_table.main",
      ]);
      await scanDue();
      estate.azure.resources.patch(table, { tags: {} }, author);
      expect((await findings()).find(({ field }) => field === "tags.cost")?.actor).toMatchObject({
        name: "kim@example.com",
        via: "console",
      });
    });

    test("the account's inventory has the same unmanaged resources", async () => {
      await use.watchUnmanaged(SYSTEM, { id: accountId, depth: "full" });
      await scanDue();
      const found = await db().finding.findMany({ where: { status: "unmanaged" }, orderBy: { type: "asc" } });
      expect(found.map(({ type }) => type)).toEqual(["azure.maps.accounts", "azurerm_network_security_group"]);
    });

    test("the tenant's other subscriptions are added once", async () => {
      estate.azure.subscriptions.splice(
        1,
        Infinity,
        { subscriptionId: OTHER, displayName: "shop", state: "Enabled" },
        { subscriptionId: "5ab5c41b-0000-4000-8000-000000000003", displayName: "old", state: "Disabled" },
      );
      expect(await use.addAzureSubscriptions(SYSTEM, { accountId })).toEqual([
        { cloudId: SUBSCRIPTION, name: "shop", outcome: "present" },
        { cloudId: OTHER, name: `shop (${OTHER})`, outcome: "added" },
      ]);
      const again = await use.addAzureSubscriptions(SYSTEM, { accountId });
      expect(again.map(({ outcome }) => outcome)).toEqual(["present", "present"]);
    });

    // With two accounts now, either of which serves `azuread`.
    test("a worker's deep scan has the account's credentials, and registers nothing", async () => {
      narrow.denied = undefined;
      await use.updateStack(SYSTEM, { id: stackId, settings: { depth: "deep" } });
      await use.queueAllScans(SYSTEM, {});
      expect(await writesDuring(scanDue)).toEqual([]);
      const report = await lastReport();
      const uses = providerUses((await (await open()).snapshot()).state);
      const { accounts, close } = await openAccounts();
      const paired = await Promise.all(uses.map((use) => accountFor(use, accounts, {}))).finally(close);
      expect(paired.map((account) => account?.name)).toEqual(["shop", "shop"]);
      expect([report.mode, byArgument(problems({ report }))]).toEqual(["deep", { ...oracle, ...STRAYS }]);
    });
  },
  { shared: true },
);

describe("after Revert, Accept and Adopt", () => {
  let repairs: string[];
  beforeAll(async () => {
    signInAs(estate.owner);
    repairs = await writesDuring(async () => {
      const azurerm = (names: string) => names.split(" ").map((name) => `azurerm_${name}`);
      await repair("revert", [
        ...azurerm("virtual_network.main subnet.web network_security_rule.https route.default"),
        ...azurerm("network_security_group.web network_security_group.inline resource_group.audit"),
        "azuread_application_registration.shop",
      ]);
      await repair("revert", azurerm("user_assigned_identity.deploy"), true);
      const { directory } = estate.azure;
      const id = "c0000000-0000-4000-8000-000000000002";
      directory.set(`applications/${id}`, { ...directory.get(APPLICATION), id, displayName: "till" });
      directory.get(APPLICATION)!.description = "Added by hand";
      await repair("accept", [
        "azuread_application_registration.shop",
        ...azurerm("public_ip.front route_table.main application_security_group.web"),
        ...azurerm("network_security_group.data resource_group.main"),
      ]);
      await repair("adopt", [
        crnOf("azurerm_network_security_group", network("networkSecurityGroups/By-Hand")),
        `crn:azure:${TENANT}::azuread_application_registration:/applications/${id}`,
      ]);
    });
  });

  test("Terraform plans only the imports", async () => {
    expect(await pending(estate.terraform)).toEqual([
      "import no-op azuread_application_registration.till",
      "import no-op azurerm_network_security_group.by_hand",
      "import no-op azurerm_network_security_rule.data_reports",
      "import no-op azurerm_role_assignment.main_contributor",
    ]);
  });

  test("the reverts took out only the strays, and registered nothing", () => {
    const { resources, directory } = estate.azure;
    const rulesOf = (group: string) => resources.list(network(`networkSecurityGroups/${group}/securityRules`));
    expect(["web", "inline"].flatMap(rulesOf).map(({ name }) => name)).toEqual(["https", "postgres"]);
    expect([1, 2].map((number) => Boolean(resources.get(assignment("Audit", number))))).toEqual([true, false]);
    expect(directory.get(APPLICATION)!.notes).toBe("Signs customers in");
    expect(repairs).toHaveLength(9);
  });
});
