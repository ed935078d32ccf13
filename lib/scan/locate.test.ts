import { afterAll, expect, test } from "vitest";
import { removeTempFolders, tempFolder } from "../../e2e/support/folders";
import { openLocalCode } from "../stack/local/code";
import { locate } from "./locate";

afterAll(removeTempFolders);

const FILES = { "main.tf": 'variable "size" {}\nresource "a_b" "c" {\n  count = var.size\n  d = count.index\n}\n' };
const open = async (assignment: string) => openLocalCode(await tempFolder(FILES), { variables: [{ assignment }] });

test("a block's address is enough for a lone instance, and not for several", async () => {
  expect(await locate(await open("size=1"), "a_b.c", "d")).toMatchObject({ value: 0 });
  await expect(locate(await open("size=2"), "a_b.c", "d")).rejects.toThrow("It has a_b.c[0], a_b.c[1].");
});

test("a data source is refused as one", async () => {
  await expect(locate(await open("size=1"), "data.a_b.c", "d")).rejects.toThrow("is a data source");
});

test("a misspelt --var is refused, without its value", async () => {
  await expect(open("szie=2")).rejects.toThrow(/^--var szie: \D+$/);
});
