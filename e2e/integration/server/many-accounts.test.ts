import { CreateAccountCommand, CreateOrganizationCommand, OrganizationsClient } from "@aws-sdk/client-organizations";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { awsError, type Moto, startMoto, startProxy } from "../../support";
import { accountAt } from "./accounts";
import { onEachDatabase } from "./installation";

let moto: Moto;
let proxy: Awaited<ReturnType<typeof startProxy>>;
const template = () => ({ readRole: "suture-read", externalId: "shared", regions: ["us-east-1"], endpoint: proxy.url });

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  proxy.intercept = (call) => (call.body.includes("333333333333") ? awsError(call, "AccessDenied", 403) : undefined);
  for (const name of ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]) vi.stubEnv(name, "test");
  vi.stubEnv("AWS_PROFILE", undefined);
  const organizations = new OrganizationsClient(moto.config());
  await organizations.send(new CreateOrganizationCommand());
  for (const name of ["payments", "search"])
    await organizations.send(new CreateAccountCommand({ AccountName: name, Email: `${name}@example.com` }));
});
afterAll(() => Promise.all([proxy.stop(), moto.stop()]));

onEachDatabase("accounts from one role template", () => {
  test("a pasted list is added once, and an account without the role says so", async () => {
    const list = "\uFEFF1111-1111-1111\tproducción\r\n\r\n# a note\r\n 222222222222\r\n333333333333, later\r\n";
    expect(await use.addAwsAccounts(SYSTEM, { ...template(), list })).toMatchObject([
      { name: "producción", outcome: "added" },
      { name: "222222222222", outcome: "added" },
      { name: "later", outcome: "unreachable", problem: expect.stringContaining("suture-read") },
    ]);
    expect(await use.accountNames(SYSTEM, {})).toEqual({
      "111111111111": "producción",
      "222222222222": "222222222222",
    });
    expect((await use.addAwsAccounts(SYSTEM, { ...template(), list })).map(({ outcome }) => outcome)).toEqual([
      "present",
      "present",
      "unreachable",
    ]);
    await expect(use.addAwsAccounts(SYSTEM, { ...template(), list: "444444444444\n1.11E+11" })).rejects.toThrow(
      "Line 2",
    );
  });

  test("adding them again corrects a wrong endpoint", async () => {
    const add = async (endpoint: string) =>
      (await use.addAwsAccounts(SYSTEM, { ...template(), endpoint, list: "111111111111 app" }))[0]!.outcome;
    const wrong = await startProxy(moto.url);
    onTestFinished(() => wrong.stop());
    wrong.intercept = (call) => awsError(call, "AccessDenied", 403);
    expect([await add(wrong.url), await add(proxy.url), await add(wrong.url)]).toEqual([
      "unreachable",
      "corrected",
      "present",
    ]);
    expect(await use.accounts(SYSTEM, {})).toMatchObject([
      { cloudId: "111111111111", config: { endpoint: proxy.url } },
    ]);
  });

  test("an organization's members are added", async () => {
    const { id } = await use.saveAccount(SYSTEM, accountAt(proxy.url));
    const results = await use.addAwsAccounts(SYSTEM, { ...template(), organizationAccountId: id });
    expect(results.map(({ name, outcome }) => `${name} ${outcome}`).sort()).toEqual([
      "payments added",
      "production present",
      "search added",
    ]);
  });
});
