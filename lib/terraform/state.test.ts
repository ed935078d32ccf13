import { expect, test } from "vitest";
import { parseState } from "./state";
import { STATE_LIMITS } from "./state-error";

const AWS = 'provider["registry.terraform.io/hashicorp/aws"]';
const stateOf = (...resources) =>
  JSON.stringify({ version: 4, serial: 7, lineage: "l", outputs: {}, resources }, null, 2);
const resource = (name, instances, more = {}) => ({
  mode: "managed",
  type: "aws_instance",
  name,
  provider: AWS,
  instances,
  ...more,
});
const parse = (text) => parseState(Buffer.from(text), "app.tfstate");

test("reads modules, keys, taints, aliases and sensitive paths", () => {
  const sensitive_attributes = [
    [
      { type: "get_attr", value: "tags" },
      { type: "index", value: { value: "Key", type: "string" } },
    ],
  ];
  const instances = [{ index_key: 0, status: "tainted", attributes: { id: "i-1" }, sensitive_attributes }];
  const state = parse(
    stateOf(resource("web", instances, { module: 'module.shop["eu.shop.test"]', provider: `module.shop.${AWS}.east` })),
  );
  expect([...state.instances.values()]).toMatchObject([
    {
      address: 'module.shop["eu.shop.test"].aws_instance.web[0]',
      block: "module.shop.aws_instance.web",
      tainted: true,
      provider: { name: "aws", alias: "east", module: "module.shop" },
      sensitivePaths: [["tags", "Key"]],
    },
  ]);
});

test("deposed objects load apart from current ones", () => {
  const deposed = (key) => ({ deposed: key, attributes: { id: key } });
  const state = parse(
    stateOf(resource("both", [{ attributes: {} }, deposed("aaaaaaaa")]), resource("old", [deposed("bbbbbbbb")])),
  );
  expect([...state.instances.keys()]).toEqual(["aws_instance.both"]);
  expect(state.deposed.map(({ address }) => address)).toEqual(["aws_instance.both", "aws_instance.old"]);
});

test("a number that a double cannot hold keeps its digits, and others stay numbers", () => {
  const numbers = "[12345678901234567891, 9007199254740993, 1e400, 0.30000000000000004, 1234567890123456, -5]";
  const state = parse(
    stateOf(resource("a", [{ attributes: { n: "N", s: '" 12345678901234567891 [' } }])).replace('"N"', numbers),
  );
  expect([...state.instances.values()][0].attributes).toEqual({
    n: ["12345678901234567891", "9007199254740993", "1e400", 0.30000000000000004, 1234567890123456, -5],
    s: '" 12345678901234567891 [',
  });
});

test("a BOM and CRLF change nothing", () => {
  const text = stateOf(resource("a", [{ attributes: { name: "café" } }]));
  expect(parse(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(parse(text));
});

const whole = stateOf(resource("a", [{ attributes: { password: "hunter2-planted" } }]));

test.each([
  ["empty", " \n", "is empty"],
  ["truncated", whole.slice(0, whole.indexOf("planted")), "is truncated"],
  ["invalid", whole.replace('"hunter2', "hunter2").replace('planted"', "planted"), "not a valid JSON object"],
  ["invalid", "[]", "not a valid JSON object"],
  ["invalid", '{"format_version":"1.0","values":{}}', "terraform show"],
  ["invalid", stateOf(resource("a", [{}, {}])), "appears twice"],
  ["invalid", stateOf({ mode: "managed" }), "resource 1 is malformed"],
  ["version", '{"version":3,"serial":1,"lineage":"l","modules":[]}', "format version 3"],
  [
    "encrypted",
    '{"serial":1,"lineage":"l","encrypted_data":"AA==","encryption_version":"v0"}',
    "encrypted, not checked",
  ],
  ["limit", `{"a":${"[".repeat(100_000)}`, "deeper than 200"],
])("an unusable state is refused as %s, quoting none of it", (problem, text, message) => {
  expect(() => parse(text)).toThrow(expect.objectContaining({ problem, message: expect.stringContaining(message) }));
  expect(() => parse(text)).not.toThrow("hunter2");
});

test("a state past the size limit is refused unread", () => {
  expect(() => parseState(Buffer.allocUnsafe(STATE_LIMITS.bytes + 1))).toThrow("limit of 256 MB");
});
