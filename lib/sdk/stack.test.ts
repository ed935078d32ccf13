import { expect, test } from "vitest";
import { kindOf } from "../clouds";
import { AWS, BaseBuilder, Check, DO, Firebase, GCP, Proxmox, Stack } from ".";
import { accountFor } from "./accounts";
import { chooseStacks } from "./choose-stacks";
import { declarationOf } from "./declaration";
import { redactProgram } from "./redact";
import { credentialsOf, stacksSeenWhile } from "./stack-classes";

class Thing extends BaseBuilder<object> {
  discover() {
    if (this.name === "broken") throw new Error("No answer");
    return this.name === "gone" ? null : {};
  }
}

class Compared extends Thing {
  getDiff() {
    return [
      { field: "size", declared: 1, live: 2 },
      { field: "password", declared: "a", live: "b" },
    ];
  }
}

test("a kind of the user's own is in sync, missing, unchecked, adopted or drifted", async () => {
  class Things extends Stack {
    note = "not a resource";
    here = new Thing("here");
    alias = this.here;
    list = [new Thing("gone"), { inner: new Thing("broken") }];
    adopted = new Compared("old").adoptId(7);
    compared = new Compared("here");
  }
  const changes = [
    { field: "size", declared: 1, live: 2 },
    { field: "password", declared: "(sensitive)", live: "(sensitive)" },
  ];
  expect(await Stack.from(Things).diff()).toEqual({
    stackName: "Things",
    hasDrift: true,
    resources: [
      { prop: "here", resource: "here", status: "in-sync", changes: [] },
      { prop: "list[0]", resource: "gone", status: "missing", changes: [] },
      { prop: "list[1].inner", resource: "broken", status: "unchecked", changes: [], reason: "No answer" },
      { prop: "adopted", resource: "old", status: "adopted", changes: [] },
      { prop: "compared", resource: "here", status: "drift", changes },
    ],
  });
});

test("every method of every builder names a field of the sweep", () => {
  const readers = [AWS, DO, GCP, Firebase, Proxmox]
    .flatMap(Object.values)
    .flatMap((build) => declarationOf(build("name"))!.builtIn!.readers);
  expect(readers).toHaveLength(19);
  for (const { type, fields } of readers) {
    expect(
      kindOf(type)?.fields.map(({ name }) => name),
      type,
    ).toEqual(expect.arrayContaining(Object.values(fields)));
  }
});

test("credentials are inherited, and never give write access", () => {
  class Base extends Stack {}
  class Child extends Base {}
  Check({ token: "base", aws: { region: "eu-west-1" } })(Base);
  Check({ token: "child" })(Child);
  expect(accountFor("digitalocean", credentialsOf(Child))).toMatchObject({
    config: { write: undefined },
    secrets: { read: { token: "child" } },
  });
  expect(accountFor("aws", credentialsOf(Child)).config).toMatchObject({ regions: ["eu-west-1"], write: undefined });
  expect(() => accountFor("aws", { aws: { region: "Ireland" } })).toThrow("such as eu-west-1");
});

test("a program's text keeps its names and lines, and loses its secrets", () => {
  const text = [
    'import { DO } from "suture-drift/stack"; // hunter2',
    'const quote = /"/, key = `one',
    "hunter2 ${a} hunter2`;",
    "@Check({ token: 'hunter2' }) /* a",
    'hunter2 */ class A { db = DO.Database("orders").size("small").env({ A: "hunter2" }); }',
  ].join("\r\n");
  const redacted = redactProgram(text, new Set(["size"]));
  expect(redacted).not.toContain("hunter2");
  expect(redacted.split("\n")[4]).toContain('DO.Database("orders").size("small")');
});

test("resources in a map, a set or an object of another class are found", async () => {
  class Tier {
    web = new Thing("web");
  }
  class Things extends Stack {
    map = new Map([["a", new Thing("a")]]);
    set = new Set([new Thing("b")]);
    tier = new Tier();
  }
  expect((await new Things().diff()).resources.map(({ prop }) => prop)).toEqual(["map.a", "set[0]", "tier.web"]);
});

test("a file's stacks keep their constructor's arguments, and each is scanned once", async () => {
  class Base extends Stack {}
  class Env extends Base {
    web: Thing;
    constructor(name: string) {
      super();
      this.web = new Thing(name);
    }
  }
  class Other extends Base {}
  const seen = await stacksSeenWhile(async () => ({ Base, Env, Other, all: ["a", "b", "a"].map((it) => new Env(it)) }));
  expect(chooseStacks(seen)).toMatchObject([
    { name: "Other" },
    { name: "Env[0]", stack: { web: { name: "a" } } },
    { name: "Env[1]", stack: { web: { name: "b" } } },
  ]);
});
