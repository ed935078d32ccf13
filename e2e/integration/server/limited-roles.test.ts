import { expect, test } from "vitest";
import type { ResourceResult } from "../../../lib/report/types";
import { type Actor, SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { withAdoptions } from "../../../lib/server/scans/adoptions";
import { addProviderAccounts } from "../../../lib/server/scans/deep-accounts";
import { inventoryRunner } from "../../../lib/server/scans/inventory-runner";
import { scanJob } from "../../../lib/server/scans/job";
import { parseState } from "../../../lib/terraform/state";
import { tempFolder } from "../../support";
import { addUser, onSqlite, runDue } from "./installation";
import { ACCOUNT, addStack, drifted, inSync, reportOf, scanFinding, stateWith } from "./reports";

const OTHERS = {
  "an Azure subscription": "0b1f6471-1bf0-4dda-aec3-111122223333",
  "a cluster": "5f3c0a52-7d4e-4c8b-9a61-444455556666",
  "a Google folder": "folders/4711",
  "another provider": "postgresql.orders",
};
const limitedTo = (...accounts: string[]) => addUser([{ role: "approver", labels: [], accounts }]);
const stacksOf = async (actor: Actor) => (await use.stackNames(actor, {})).map(({ name }) => name);
const elsewhere = (account?: string): ResourceResult => ({ ...drifted("thing_item.hidden", "size"), account });

onSqlite("a role that is limited to some accounts", () => {
  test("sees nothing of a stack that is also in an account of any other kind", async () => {
    const repository = await db().repository.create({
      data: { name: "code", config: { remote: { kind: "local", path: "/code" }, branch: "main" } },
    });
    const request = { project: "", title: "hidden", url: "", author: "", base: "main", branch: "", head: "" };
    const own = await addStack("own");
    await scanFinding(own, [drifted("aws_instance.web", "ami")]);
    await db().stack.update({ where: { id: own }, data: { repositoryId: repository.id } });
    const narrow = await limitedTo(ACCOUNT);

    for (const [number, [kind, account]] of Object.entries(OTHERS).entries()) {
      const stackId = await addStack(`hidden in ${kind}`);
      await scanFinding(stackId, [inSync("aws_instance.web"), elsewhere(account)]);
      // As when the account was removed, or the report was made elsewhere.
      await scanFinding(stackId, [inSync("aws_instance.web"), elsewhere(undefined)]);
      const result = JSON.stringify({ stackName: "hidden", undoes: [], keeps: [], notChecked: [] });
      const stacks = { create: { stackId, result, drift: "" } };
      const { id } = await db().review.create({
        data: { ...request, repositoryId: repository.id, number, isFork: false, stacks },
      });

      expect(await stacksOf(await limitedTo(account)), kind).toEqual([]);
      const wide = await limitedTo(ACCOUNT, account);
      expect(await stacksOf(wide), kind).toEqual([`hidden in ${kind}`, "own"]);
      expect(await use.review(wide, { id })).toMatchObject({ number });
      for (const call of [
        () => use.review(narrow, { id }),
        () => use.reviewAgain(narrow, { id }),
        () => use.timeline(narrow, { stackId }),
        () => use.planSurgery(narrow, { stackId, kind: "revert", targets: [{ target: "thing_item.hidden" }] }),
      ])
        await expect(call(), kind).rejects.toMatchObject({ code: "not-found" });
    }

    const where = { stack: { name: { startsWith: "hidden" } } };
    const real = {
      finding: await db().finding.findFirstOrThrow({ where }),
      scan: await db().scan.findFirstOrThrow({ where }),
    };
    for (const [name, { id }] of Object.entries(real)) {
      const refusalOf = (id: string) => use[name](narrow, { id }).catch(({ message }) => message);
      expect(await refusalOf(id)).toBe(await refusalOf(id.replace(/.$/, (last) => (last === "0" ? "1" : "0"))));
    }

    const input = { repositoryId: repository.id, facet: "account" };
    const answers = await Promise.all(
      Object.values(use).map((call: any) => call.kind === "query" && call(narrow, input).catch(({ code }) => code)),
    );
    expect(JSON.stringify(answers)).toContain("aws_instance.web");
    for (const word of ["hidden", ...Object.values(OTHERS)]) expect(JSON.stringify(answers)).not.toContain(word);
  });

  test("sees its account's inventory, even an empty one, which names no stack beyond the role", async () => {
    const config = { cloud: "other", source: "acme/thing", id: "thing.own", read: { settings: {} } };
    const account = await db().account.create({ data: { name: "own", cloud: "other", config } });
    const { id } = await db().stack.create({
      data: { name: "inventory", subject: "it", kind: "inventory", accountId: account.id, settings: {} },
    });
    const folder = await tempFolder({ "damaged.tfstate": "{" });
    await use.saveBackend(SYSTEM, { name: "states", config: { type: "local", folder }, verify: false });
    await use.addStack(SYSTEM, { name: "hidden", backend: "states", state: "damaged.tfstate", scan: false });
    await use.queueScan(SYSTEM, { stackId: id });
    await runDue(scanJob({ inventory: inventoryRunner }));

    expect(await use.stack(await limitedTo("thing.own"), { id })).toMatchObject({
      lastError: "The list of unmanaged resources may be wrong: the state of 1 stack could not be read.",
    });
  });

  test("learns which stack adopts a resource only if it covers that stack", async () => {
    const type = "aws_cloudwatch_log_group";
    const importing = (id: string) => inSync(`${type}.${id}`, { status: "adopted", importAs: { id } });
    await scanFinding(await addStack("own"), [importing("one")]);
    await scanFinding(await addStack("hidden"), [importing("two"), elsewhere("postgresql.orders")]);
    const listed = ["one", "two"].map((id) =>
      inSync(`${type}.${id}`, { status: "unmanaged", crn: `crn:aws:${ACCOUNT}:us-east-1:${type}:${id}` }),
    );
    const adopters = async (labels: string) =>
      (await withAdoptions(reportOf(listed), { labels })).resources.map(({ adoptedBy }) => adoptedBy);
    expect(await adopters("")).toEqual(["own", "another stack"]);
    expect(await adopters("team=audit")).toEqual(["another stack", "another stack"]);
  });

  test("neither adopts from, nor approves a change in, an account that the last scan did not meet", async () => {
    const stackId = await addStack("app");
    await scanFinding(stackId, [inSync("aws_instance.web")]);
    const [narrow, wide] = [await limitedTo(ACCOUNT), await limitedTo(ACCOUNT, "shop")];
    const crn = "crn:gcp:shop::google_storage_bucket:uploads";
    const adoption = { stackId, kind: "adopt" as const, targets: [{ target: crn }] };
    await expect(use.planSurgery(narrow, adoption)).rejects.toMatchObject({ code: "forbidden" });

    const { id } = await use.planSurgery(wide, adoption);
    const plan = {
      ...{ formatVersion: 1, id, kind: "adopt", stackName: "app", title: "Adopt", lineage: "first" },
      ...{ createdAt: new Date(), effects: [], warnings: [], shared: [], excerpts: [] },
      location: { type: "local", workspace: "default", path: "/app.tfstate" },
      subjects: [{ address: "a.b", type: "google_storage_bucket", crn, action: "import", changes: [] }],
      operation: { type: "code", commit: "", branch: "", message: "", files: [] },
    };
    await db().surgery.update({ where: { id }, data: { status: "requested", hash: "it", plan: JSON.stringify(plan) } });
    await expect(use.approveSurgery(narrow, { id, hash: "it" })).rejects.toThrow("each account that it changes");
    expect(await use.approveSurgery(wide, { id, hash: "it" })).toMatchObject({ status: "approved" });
  });
});

test("a deep scan puts what names no account in the one that its provider is read with", async () => {
  const attributes = { "digitalocean_droplet.web": { id: "1" }, "random_id.name": { id: "a" } };
  const state = parseState(Buffer.from(JSON.stringify(stateWith(attributes))));
  const resources = [...state.instances.values()].map((instance) => ({ instance, result: {} }));
  const session = { identity: async () => ({ account: "team" }) };
  await addProviderAccounts({ state, resources } as any, async () => ({ session }) as any);
  expect(resources.map(({ result }) => result)).toEqual([{ account: "team" }, {}]);
});
