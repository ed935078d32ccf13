import { symlinkSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { tempFolder, tempRepository } from "../../e2e/support/folders";
import { openFolder } from "../git/folder-tree";
import { syncMirror } from "../git/mirror";
import { readText, type SourceTree } from "../git/source-tree";
import { locateRanges } from "./blame";

async function blame(tree: SourceTree, file: string, literal: string) {
  const text = readText(tree, file)!;
  const start = text.lastIndexOf(literal);
  const [{ commit, blame }] = await locateRanges(tree, [
    { file, start, line: text.slice(0, start).split("\n").length },
  ]);
  return blame ? [commit, blame] : commit;
}
const mirrorOf = async (path: string) => syncMirror({ config: { kind: "local", path } }, await tempFolder());

test("blame looks through reformatting, line ends and moves, and not through a change", async () => {
  const repository = await tempRepository();
  const other = 'a "other" {\n  instance_type = "m5.12xlarge"\n}\n';
  const first = await repository.commit("Add", {
    "main.tf": `${other}a "b" {\n  n = 1\n  tags = { x = "y" }\n  instance_type = "t3.small"\n}\n`,
  });
  const grown = await repository.commit("Grow", {
    "main.tf": `${other}a "b" {\n  n = 1\n  tags = { x = "y" }\n  instance_type = "m5.12xlarge"\n}\n`,
  });
  const tidy =
    'a "b" {\r\n  instance_type = "m5.12xlarge" # big\r\n  tags = {\r\n    x = "y",\r\n  }\r\n  n    = 1\r\n}\r\n';
  await repository.commit("Tidy", { "main.tf": `\uFEFF${tidy}${other}` });
  await repository.commit("Split", { "main.tf": other, "sub/b.tf": tidy.replace('"b"', '"renamed"') });

  for (const tree of [(await openFolder(repository.path)).tree, await (await mirrorOf(repository.path)).tree("main")]) {
    expect(await Promise.all(["1\r", '"y"', '"m5'].map((literal) => blame(tree, "sub/b.tf", literal)))).toEqual([
      first,
      first,
      grown,
    ]);
  }
  const { before, after } = await (await mirrorOf(repository.path)).fileChange(grown, "main.tf");
  expect([before.includes("t3.small"), after.includes("t3.small")]).toEqual([true, false]);
});

test("it says when a line is uncommitted, outside git, or older than a shallow clone", async () => {
  const repository = await tempRepository({ "a.tfvars": "a = 1\nb = 2\n" });
  const head = await repository.commit("Change b", { "a.tfvars": "a = 1\nb = 3\n" });
  await repository.write({ "a.tfvars": "a = 4\nb = 3 # note\n" });
  const { tree } = await openFolder(repository.path);
  expect([await blame(tree, "a.tfvars", "4"), await blame(tree, "a.tfvars", "3")]).toEqual([
    [null, "uncommitted"],
    head,
  ]);
  expect(await blame((await openFolder(await tempFolder({ "a.tfvars": "a = 1" }))).tree, "a.tfvars", "1")).toEqual([
    null,
    "untracked",
  ]);

  const clone = await tempFolder();
  await repository.git("clone", "--depth=1", `file://${repository.path}`, clone);
  const { tree: shallow } = await openFolder(clone);
  expect(await blame(shallow, "a.tfvars", "1")).toEqual([head, "shallow"]);
  expect(await shallow.repository!.firstParents(head)).toEqual([head]);
  expect(await shallow.repository!.shallowCommits()).toEqual(new Set([head]));
});

test("symlinks lead to their targets inside the repository, and nowhere outside it", async () => {
  const [repository, outside] = [
    await tempRepository({ "shared/a.tf": "a {}", "env/b.tf": "" }),
    await tempFolder({ "x.tf": "" }),
  ];
  symlinkSync("../shared/a.tf", `${repository.path}/env/a.tf`);
  symlinkSync(`${outside}/x.tf`, `${repository.path}/env/x.tf`);
  symlinkSync("loop.tf", `${repository.path}/env/loop.tf`);
  await repository.commit("Link");
  for (const tree of [(await openFolder(repository.path)).tree, await (await mirrorOf(repository.path)).tree()]) {
    expect(tree.list("env").map(({ name }) => tree.realPath(`env/${name}`))).toEqual(["shared/a.tf", "env/b.tf"]);
    expect(tree.read("env/x.tf")).toBeUndefined();
  }
});

test("each version of a file is read as often for many findings as for one", async () => {
  const text = Array.from({ length: 50 }, (_, at) => `a "n${at}" {\n  v = [${at}]\n}\n`).join("");
  const repository = await tempRepository();
  const first = await repository.commit("Add", { "main.tf": text });
  await repository.commit("Tidy", { "main.tf": text.replaceAll("]", ",]") });
  const { tree } = await openFolder(repository.path);
  const readsFor = async (count: number) => {
    const read = vi.fn(tree.read);
    const places = Array.from({ length: count }, (_, at) => ({ file: "main.tf", line: at * 3 + 2 }));
    const commits = (await locateRanges({ ...tree, read }, places)).map(({ commit }) => commit);
    expect(commits).toEqual(places.map(() => first));
    return read.mock.calls.length;
  };
  expect(await readsFor(50)).toBe(await readsFor(1));
});
