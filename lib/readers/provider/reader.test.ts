import fc from "fast-check";
import { afterAll, describe, expect, test, vi } from "vitest";
import { scanFake } from "../../../e2e/integration/scan/fake-stack";
import { fakeProvider, hostingOf } from "../../../e2e/support/fake-provider";
import { removeTempFolders, tempFolder } from "../../../e2e/support/folders";
import { UserError } from "../../base/user-error";
import type { ResourceSchema } from "../../providers/types";
import { exitCodeOf } from "../../report/summary";
import { openLocalCode } from "../../stack/local/code";
import { parseState } from "../../terraform/state";
import { providerReader } from "./reader";

afterAll(removeTempFolders);

const TEXT = { type: "string", optional: true } as const;
const NUMBER = { type: "number", optional: true } as const;
const COMPUTED = { type: "string", computed: true } as const;
const bare = { nesting: "list", attributes: {}, blocks: {} } as const;
const SCHEMA: ResourceSchema = {
  version: 0,
  attributes: {
    ...{ id: COMPUTED, arn: COMPUTED, name: { ...TEXT, computed: true }, note: TEXT, retention_in_days: NUMBER },
    zone: { ...TEXT, computed: true },
    phrase: { ...TEXT, sensitive: true },
    phrase_wo: { ...TEXT, writeOnly: true },
    labels: { type: ["map", "string"], optional: true },
    hosts: { type: ["set", "string"], optional: true },
    document: { type: "dynamic", optional: true },
  },
  blocks: {
    rule: { nesting: "set", attributes: { port: NUMBER, peer: TEXT, rule_id: COMPUTED }, blocks: {} },
    limits: { nesting: "single", attributes: { low: NUMBER, high: NUMBER }, blocks: {} },
    action: { nesting: "list", attributes: {}, blocks: { allow: { ...bare, blocks: { header: bare } }, deny: bare } },
  },
};

const THING = "aws_thing.it";
const LOGS = "aws_cloudwatch_log_group.logs";
const block = (address: string, body = "") => `resource "${address.replace(".", '" "')}" {\n${body}\n}\n`;
const folderOf = (code: string) => tempFolder({ "main.tf": `variable "x" {}\n${code}` });

/** One resource. `var.x` is unknown, and with no `body` the stack has no repository. */
async function scanThing(body: string | undefined, state: any, live: any = {}, overrides = {}) {
  const reader = providerReader(hostingOf({ ...fakeProvider(SCHEMA, { it: live }), ...overrides }));
  const folder = body === undefined ? undefined : await folderOf(block(THING, body));
  return scanFake(folder, { [THING]: state }, {}, { reader });
}

describe("where the code's value is unknown", () => {
  test("the state stands in for that value alone", async () => {
    const code = 'labels = { a = var.x, b = "2" }';
    const state = { labels: { a: "1", b: "2" } };
    expect((await scanThing(code, state)).first).toMatchObject({ status: "in-sync", assumed: ["labels.a"] });
    const [a, b] = (await scanThing(code, state, { labels: { a: "8", b: "9" } })).changes;
    expect(a).toMatchObject({ declared: "1", live: "8", cause: "cloud", declaredUnknown: "var.x has no value" });
    expect(b).toMatchObject({ declared: "2", live: "9", cause: "cloud" });
    expect(b.declaredUnknown).toBeUndefined();
  });

  test("it stands in for the keys that an unknown map may add", async () => {
    const { first } = await scanThing('labels = merge(var.x, { b = "2" })', { labels: { a: "1", b: "2" } });
    expect(first.status).toBe("in-sync");
  });

  test("it stands in inside a lone block, and the change says so", async () => {
    const state = { limits: { low: 1, high: 5 } };
    const { changes } = await scanThing("limits {\nlow = 1\nhigh = var.x\n}", state, { limits: { low: 1, high: 9 } });
    expect(changes).toMatchObject([{ field: "limits.high", declared: 5, declaredUnknown: "var.x has no value" }]);
  });

  test("each item of a set is paired with its own in the state, whatever their order", async () => {
    const code = 'hosts = [var.x, "a"]\nrule {\nport = 443\npeer = var.x\n}\nrule {\nport = 22\npeer = var.x\n}';
    const rule = [
      { port: 22, peer: "office", rule_id: "1" },
      { port: 443, peer: "world", rule_id: "2" },
    ];
    expect((await scanThing(code, { hosts: ["a", "z"], rule })).first.status).toBe("in-sync");
    const opened = { ...rule[0], peer: "world" };
    const { changes } = await scanThing(code, { hosts: ["a", "z"], rule }, { rule: [opened, rule[1]] });
    expect(changes).toMatchObject([{ field: "rule", cause: "cloud", added: [opened] }]);
  });

  test("an item that a refresh absorbed beside unknown ones is still found", async () => {
    const rule = [
      { port: 22, peer: "world" },
      { port: 443, peer: "world" },
    ];
    const { changes } = await scanThing("rule {\nport = 443\npeer = var.x\n}", { rule });
    expect(changes).toMatchObject([{ field: "rule", added: [{ port: 22 }] }]);
  });

  test("a stored hash that the provider hashes again is no difference", async () => {
    const provider = fakeProvider(SCHEMA);
    const plan = (prior, config) => provider.plan(prior, { ...config, note: `hash of ${config.note}` });
    const { first } = await scanThing("note = var.x", { note: "hash of it" }, {}, { plan });
    expect(first.status).toBe("in-sync");
    expect(first.notes).toEqual([expect.stringContaining("stands in for note")]);
  });

  test("a write-only argument is given a value, and is not called compared", async () => {
    const plan = vi.fn(fakeProvider(SCHEMA).plan);
    const { first } = await scanThing("phrase_wo = var.x", {}, {}, { plan });
    expect(plan.mock.calls[0][1].phrase_wo).toEqual(expect.any(String));
    expect(first).toMatchObject({ status: "in-sync", notCompared: ["phrase_wo"] });
  });

  test("code that is all unknown plans just what the state holds", async () => {
    const names = ["note", "zone", "phrase", "retention_in_days", "labels", "hosts"];
    const blocks = ["rule", "limits"].map((name) => `dynamic "${name}" {\nfor_each = var.x\ncontent {}\n}`);
    const body = [...names.map((name) => `${name} = var.x`), ...blocks].join("\n");
    const code = await openLocalCode(await folderOf(block(THING, body)));
    const [text, number] = [fc.option(fc.string()), fc.option(fc.integer())];
    const states = fc.record({
      ...{ note: text, zone: text, phrase: text, retention_in_days: number },
      labels: fc.option(fc.dictionary(fc.stringMatching(/^[a-z.]{1,4}$/), fc.string())),
      hosts: fc.option(fc.uniqueArray(fc.string())),
      rule: fc.uniqueArray(fc.record({ port: fc.nat(), peer: text, rule_id: text }), { selector: ({ port }) => port }),
      limits: fc.option(fc.record({ low: number, high: number })),
    });
    const property = fc.asyncProperty(states, async (state) => {
      const provider = fakeProvider(SCHEMA);
      const plan = vi.fn(provider.plan);
      const reader = providerReader(hostingOf({ ...provider, plan }));
      const { first } = await scanFake(undefined, { [THING]: state }, {}, { code, reader });
      expect(first.status).toBe("in-sync");
      expect((await plan.mock.results[0].value).planned).toEqual(plan.mock.calls[0][0].value);
    });
    await fc.assert(property, { seed: 14, numRuns: 100 });
  });
});

describe("a value that is easily taken for none", () => {
  test("one empty block swapped for another is drift", async () => {
    const state = { action: [{ allow: [{}] }] };
    const { changes } = await scanThing("action {\nallow {}\n}", state, { action: [{ deny: [{}] }] });
    expect(changes).toMatchObject([
      { field: "action.allow", cause: "cloud", source: { line: 4 } },
      { field: "action.deny", cause: "cloud" },
    ]);
  });

  test("a map's entry with an empty value is drift when it comes or goes", async () => {
    const { changes } = await scanThing('labels = { a = "" }', { labels: { a: "" } }, { labels: { b: "" } });
    expect(changes).toMatchObject([
      { field: "labels.a", declared: "", live: null, cause: "cloud" },
      { field: "labels.b", declared: null, live: "", cause: "cloud" },
    ]);
  });

  test("a dynamic value is compared without its type", async () => {
    const typed = (size: number) => ({ document: { value: { size }, type: ["map", "number"] } });
    expect((await scanThing("document = { size = 1 }", typed(1))).first.status).toBe("in-sync");
    const { changes } = await scanThing("document = { size = 1 }", typed(1), typed(2));
    expect(changes).toMatchObject([{ field: "document.size", declared: 1, live: 2 }]);
  });
});

test("a value that the provider spells otherwise is not reported along with its neighbour's change", async () => {
  const provider = fakeProvider(SCHEMA);
  // It keeps a set that it takes for the declared one, and otherwise plans the code's own words.
  const plan = (prior, config) => {
    const rule = config.rule.map((item) => ({ ...item, peer: item.peer?.toUpperCase() ?? null }));
    const ports = (items) => String(items.map(({ port }) => port));
    return provider.plan(prior, ports(rule) === ports(prior.value.rule) ? { ...config, rule } : config);
  };
  const [code, ssh] = ['rule {\nport = 22\npeer = "any"\n}', { port: 22, peer: "ANY" }];
  const scanWith = async (...rule: object[]) => (await scanThing(code, { rule: [ssh] }, { rule }, { plan })).changes;
  expect(await scanWith({ ...ssh, port: 23 })).toMatchObject([{ field: "rule.port", cause: "cloud" }]);
  expect(await scanWith({ ...ssh, peer: "OFFICE" })).toMatchObject([{ field: "rule.peer", declared: "ANY" }]);
  expect(await scanWith(ssh, { port: 80 })).toMatchObject([{ cause: "cloud", added: [{ port: 80 }], removed: [] }]);
});

test("what the code leaves to the cloud is neither drift nor called compared", async () => {
  const { first } = await scanThing("", { zone: "a" }, { zone: "b" });
  expect(first.status).toBe("in-sync");
  expect(first.compared).toContain("note");
  expect(first.compared).not.toContain("zone");
});

test("ignore_changes also takes back what a provider plans of its own accord", async () => {
  const provider = fakeProvider(SCHEMA);
  const plan = async (prior, config) => ({ ...(await provider.plan(prior, config)), unknownPaths: [["zone"]] });
  const code = 'note = "a"\nlifecycle {\nignore_changes = [note, zone]\n}';
  const { first } = await scanThing(code, { note: "a" }, { note: "b" }, { plan });
  expect(first).toMatchObject({ status: "in-sync", ignored: [{ field: "note", live: "b" }] });
  expect(first.notes).toBeUndefined();
});

test("what is read beside the provider, to find stray parts, is not held to its plan", async () => {
  const reader = providerReader(hostingOf(fakeProvider(SCHEMA)));
  const folder = await folderOf(block("aws_s3_bucket.it"));
  const beside = { it: { acl_owner: "me", grant: [] } };
  const { first } = await scanFake(folder, { "aws_s3_bucket.it": { bucket: "it" } }, beside, { reader });
  expect(first).toMatchObject({ status: "in-sync", compared: expect.arrayContaining(["grant"]) });
});

test("a stack with no repository is held to its state", async () => {
  const state = { note: "a", rule: [{ port: 22 }] };
  expect((await scanThing(undefined, state)).first.status).toBe("in-sync");
  const { changes } = await scanThing(undefined, state, { note: "b", rule: [{ port: 22 }, { port: 80 }] });
  expect(changes).toMatchObject([
    { field: "note", declared: "a", cause: "cloud" },
    { field: "rule", added: [{ port: 80 }] },
  ]);
});

describe("secrets", () => {
  test("what the schema calls sensitive is masked", async () => {
    const { report, changes } = await scanThing(
      'phrase = "planted-1"',
      { phrase: "planted-1" },
      { phrase: "planted-2" },
    );
    expect(changes).toMatchObject([{ field: "phrase", sensitive: true }]);
    expect(JSON.stringify(report)).not.toContain("planted");
  });

  test.each(["upgrade", "read", "plan"])("it is masked in the error of %s too", async (call) => {
    const fail = (...given: unknown[]) => Promise.reject(new UserError(`Bad input: ${JSON.stringify(given)}`));
    const [state, live] = [{ phrase: "planted-state" }, { phrase: "planted-live" }];
    const { first } = await scanThing('phrase = "planted-code"', state, live, { [call]: fail });
    expect(first.reason).toMatch(/Bad input.*\(sensitive\)/);
    expect(first.reason).not.toContain("planted");
  });

  test.each([false, true])("a secret's version is read only when the stack allows it: %s", async (readSecrets) => {
    const read = vi.fn(fakeProvider(SCHEMA).read);
    const reader = providerReader({ ...hostingOf({ ...fakeProvider(SCHEMA), read }), readSecrets });
    const { first, report } = await scanFake(undefined, { "aws_secretsmanager_secret_version.it": {} }, {}, { reader });
    expect(read).toHaveBeenCalledTimes(Number(readSecrets));
    expect(first.reason ?? first.status).toMatch(readSecrets ? "in-sync" : "--read-secrets");
    expect(exitCodeOf(report)).toBe(0);
  });
});

test("a replacement is told even when what forces it is no difference to us, such as an empty text for none", async () => {
  const plan = async (prior, config) => ({
    ...(await fakeProvider(SCHEMA).plan(prior, config)),
    replacePaths: [["note"]],
  });
  const code = 'note = ""\nretention_in_days = 7';
  const { first } = await scanThing(code, { retention_in_days: 7 }, { retention_in_days: 1 }, { plan });
  expect(first).toMatchObject({
    changes: [{ field: "retention_in_days" }],
    notes: [expect.stringContaining("The next apply replaces it")],
  });
});

describe("when the provider does not read a resource", () => {
  /** One type that the sweep knows, which it finds with `days`, and two that it does not. */
  async function scanThree(hosting, days = 7) {
    const code = block(LOGS, 'name = "logs"\nretention_in_days = 7') + block(THING) + block("aws_thing.other");
    const state = { [LOGS]: { retention_in_days: 7 }, [THING]: {}, "aws_thing.other": {} };
    const swept = { logs: { name: "logs", retention_in_days: days } };
    const { report } = await scanFake(await folderOf(code), state, swept, { reader: providerReader(hosting) });
    const statuses = Object.fromEntries(
      report.resources.map(({ address, status }) => [address!.split(".")[1], status]),
    );
    const warnings = report.diagnostics.map(({ message }) => message);
    const fellBack = [report.resources, report.diagnostics].map((all) => all.filter((one) => one.fellBack).length);
    return { statuses, warnings, fellBack, code: exitCodeOf(report), mode: report.mode };
  }
  const failing = (error: Error) => hostingOf(fakeProvider(SCHEMA, { logs: error, it: error }));

  test.each([new UserError("No mirror has it."), new Error("ENOSPC: no space left on device")])(
    "one that cannot be had leaves the sweep's result and exit code: %s",
    async (error) => {
      const hosting = { ...hostingOf(fakeProvider(SCHEMA)), installer: { install: () => Promise.reject(error) } };
      expect(await scanThree(hosting)).toEqual({
        statuses: { logs: "in-sync", it: "unchecked", other: "unchecked" },
        warnings: [`3 resources had at most a quick scan. The provider aws did not run. ${error.message}`],
        fellBack: [3, 1],
        code: 0,
        mode: "sweep",
      });
      expect(await scanThree(hosting, 1)).toMatchObject({ statuses: { logs: "drift" }, code: 2 });
    },
  );

  test("an account that cannot be reached fails the scan, even of types that the sweep does not know", async () => {
    const scanWith = async (connect: () => Promise<object>) => {
      const reader = providerReader(hostingOf(fakeProvider(SCHEMA)));
      const { first, report } = await scanFake(undefined, { [THING]: {} }, {}, { reader, connect });
      return [first.status, exitCodeOf(report)];
    };
    expect(await scanWith(() => Promise.reject(new UserError("The token has expired.")))).toEqual(["unchecked", 1]);
    expect(await scanWith(async () => ({ skipped: "The settings leave it out." }))).toEqual(["unchecked", 0]);
  });

  test("a denial leaves them too, and says which policy is needed", async () => {
    expect(await scanThree(failing(new UserError("api error AccessDeniedException")))).toMatchObject({
      statuses: { logs: "in-sync", it: "unchecked", other: "in-sync" },
      warnings: [expect.stringMatching(/aws_cloudwatch_log_group.*read policy/), expect.stringContaining("aws_thing")],
      fellBack: [2, 2],
      code: 0,
    });
  });

  test.each([new UserError("The provider crashed."), new TypeError("value is not iterable")])(
    "a failure makes only its own resources unchecked, and hides no drift: %s",
    async (error) => {
      expect(await scanThree(failing(error))).toMatchObject({
        statuses: { logs: "unchecked", it: "unchecked", other: "in-sync" },
        code: 1,
      });
      expect((await scanThree(failing(error), 1)).statuses.logs).toBe("drift");
    },
  );

  test("the provider is handed back all the same", async () => {
    const release = vi.fn();
    await scanThing("", {}, new UserError("It failed."), { release });
    expect(release).toHaveBeenCalledOnce();
  });
});

describe("a resource with nothing in a cloud", () => {
  async function scanTriggers(triggers: string) {
    const instances = [{ attributes: { id: "1", triggers: { a: "1", b: "2" } } }];
    const provider = 'provider["registry.terraform.io/hashicorp/null"]';
    const resources = [{ mode: "managed", type: "null_resource", name: "it", provider, instances }];
    const state = parseState(Buffer.from(JSON.stringify({ version: 4, serial: 1, lineage: "a", resources })));
    const snapshot = async () => ({ state, readAt: 0, whyStale: async () => undefined });
    const folder = await folderOf(block("null_resource.it", `triggers = ${triggers}`));
    return (await scanFake(folder, {}, {}, { snapshot, reader: providerReader({} as never) })).first;
  }

  test("needs no provider", async () => {
    expect(await scanTriggers('{ a = 1, b = "2" }')).toMatchObject({ status: "in-sync", compared: ["triggers"] });
  });

  test("differs only by code that is not applied", async () => {
    expect((await scanTriggers("{ a = 1 }")).changes).toMatchObject([{ field: "triggers.b", cause: "unapplied" }]);
  });
});
