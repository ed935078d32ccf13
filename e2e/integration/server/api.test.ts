import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { everywhere, SYSTEM } from "../../../lib/server/access/roles";
import { ENDPOINTS } from "../../../lib/server/http/endpoints";
import { handleMetrics } from "../../../lib/server/http/monitoring";
import { handleRest } from "../../../lib/server/http/rest";
import * as use from "../../../lib/server/registry";
import { addUser, jobNamed, onEachDatabase, runDue } from "./installation";
import { addStack, drifted, reportOf, scanFinding } from "./reports";

const revive = (key: string, value: unknown) =>
  /(^a|A)t$/.test(key) && typeof value === "string" ? new Date(value) : value;

async function client() {
  const { token } = await use.createApiToken(SYSTEM, { name: "ci", grants: everywhere("admin") });
  return (method: string, path: string, body?: BodyInit) =>
    handleRest(
      new Request(`http://localhost/api/v1${path}`, {
        method,
        body,
        duplex: "half",
        headers: { authorization: `Bearer ${token}` },
      } as RequestInit),
    );
}

test("the OpenAPI document is public and valid", async () => {
  const document = await (await handleRest(new Request("http://localhost/api/v1/openapi.json"))).json();
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  expect(document.paths["/api/v1/findings"].get.parameters.map(({ name }: any) => name)).toEqual(
    expect.arrayContaining(["severity", "limit"]),
  );
});

onEachDatabase("the REST API", () => {
  test("answers have the shape that the document promises", async () => {
    const api = await client();
    const stack = await addStack("app");
    const scan = await scanFinding(stack, [drifted("aws_instance.web", "ami", "tags.Team")]);
    await addUser("viewer");
    const surgery = await use.planSurgery(SYSTEM, {
      stackId: stack,
      kind: "excise",
      targets: [{ target: "aws_instance.web" }],
    });
    const ids: Record<string, string> = {
      surgeries: surgery.id,
      stacks: stack,
      scans: scan,
      findings: (await use.findings(SYSTEM, {})).items[0]!.id,
    };
    const share = await api("POST", "/shares", JSON.stringify({ subject: { kind: "scan", id: scan } }));
    expect([share.status, (await share.json()).url]).toEqual([201, expect.stringContaining("/share/")]);

    for (const { path, output } of ENDPOINTS.filter(({ method }) => method === "GET")) {
      const id = ids[path.split("/")[1]!];
      if (path.includes("{")) expect(id, `${path} needs an entry in ids`).toBeDefined();
      const response = await api("GET", path.replace(/\{\w+\}/, id!));
      const body = await response.text();
      if (path === "/surgeries/{id}/patch") {
        expect.soft([response.status, body]).toEqual([404, expect.stringContaining("Only accept and adopt")]);
        continue;
      }
      expect.soft(response.status, `${path}: ${body}`).toBe(200);
      if (output === "download") expect.soft(response.headers.get("content-disposition"), path).toMatch(/^attachment/);
      else expect.soft(output!.safeParse(JSON.parse(body, revive)).error?.message, path).toBeUndefined();
    }
    expect(await (await api("GET", "/findings?severity=low&severity=medium&limit=1&offset=1")).json()).toMatchObject({
      total: 2,
      items: [{ field: "tags.Team" }],
    });
    expect((await api("POST", `/stacks/${stack}/scans`)).status).toBe(202);
    expect((await api("GET", `/scans/${scan}/export?format=csv`)).headers.get("content-disposition")).toMatch(
      /^attachment; filename="suture-.*\.csv"$/,
    );
  });

  test("a stack is added by the names of its connections, and a refusal lists its fields", async () => {
    const api = await client();
    await use.saveBackend(SYSTEM, { name: "states", verify: false, config: { type: "local", folder: "/srv/states" } });
    const add = async (changes: object) => {
      const response = await api(
        "POST",
        "/stacks",
        JSON.stringify({ name: "app", backend: "states", state: "app.tfstate", ...changes }),
      );
      return [response.status, await response.json()];
    };
    expect(await add({ labels: ["env=prod"], variables: "TF_VAR_size=small" })).toMatchObject([
      201,
      { state: "/srv/states/app.tfstate", labels: ["env=prod"], variableNames: ["size"] },
    ]);
    expect((await use.scans(SYSTEM, {})).items).toMatchObject([{ stackName: "app", status: "queued" }]);
    for (const [changes, status, path] of [
      [{ name: "twin" }, 409, "state"],
      [{ state: "other.tfstate" }, 409, "name"],
      [{ state: "../outside.tfstate" }, 400, "state"],
      [{ backend: "none" }, 400, "backend"],
      [{ variables: "size = [" }, 400, "variables"],
    ] as const)
      expect(await add(changes)).toMatchObject([
        status,
        { error: { message: expect.any(String), fields: [{ path }] } },
      ]);
  });

  test("a report that arrives after a newer one is set aside, and the stack stays healthy", async () => {
    const api = await client();
    const push = async (startedAt: string) => {
      const { id } = await (
        await api("POST", "/reports", JSON.stringify({ report: { ...reportOf([]), startedAt } }))
      ).json();
      await runDue(jobNamed("scan"));
      return (await use.scan(SYSTEM, { id })).status;
    };
    expect([await push("2026-01-02T00:00:00.000Z"), await push("2026-01-01T00:00:00.000Z")]).toEqual([
      "succeeded",
      "cancelled",
    ]);
    expect((await use.stacks(SYSTEM, {})).items).toMatchObject([{ health: "ok" }]);
  });

  test("metrics keep their released names and labels, and quote a stack's name", async () => {
    await scanFinding(await addStack('a "b"\\c'), [drifted("aws_instance.web", "ami")]);
    const { token } = await use.createApiToken(SYSTEM, { name: "ci", grants: everywhere("viewer") });
    const request = new Request("http://localhost/api/metrics", { headers: { authorization: `Bearer ${token}` } });
    const text = await (await handleMetrics(request)).text();
    const stack = String.raw`stack="a \"b\"\\c"`;
    for (const line of [
      "# TYPE suture_findings_open gauge",
      `suture_findings_open{${stack},severity="medium"} 1`,
      `suture_resources{${stack},status="drift"} 1`,
      `suture_last_scan_failed{${stack}} 0`,
      `suture_last_scan_timestamp_seconds{${stack}} `,
      'suture_scans{status="queued"} 0',
      'suture_deliveries{status="failed"} 0',
    ])
      expect(text).toContain(`\n${line}`);
  });

  test("bad, deep and endless bodies are refused with the cause", async () => {
    const api = await client();
    const refusal = async (body: BodyInit) => {
      const response = await api("POST", "/shares", body);
      return [response.status, (await response.json()).error.message];
    };
    expect(await refusal('{"subject": ')).toEqual([400, expect.stringContaining("not valid JSON")]);
    expect(await refusal('\uFEFF{"subject": {"kind": "scan"}}')).toEqual([400, "subject.id: Required"]);
    expect(await refusal(`{"a":${"[".repeat(5000)}${"]".repeat(5000)}}`)).toEqual([
      413,
      expect.stringContaining("nests more than 100"),
    ]);
    const endless = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(65_536)) });
    expect(await refusal(endless)).toEqual([413, expect.stringContaining("larger than 2 MB")]);
  });
});
