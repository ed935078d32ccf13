import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../../e2e/support/folders";
import { unsetProviderSettings } from "./unset-settings";

test("each block that has a setting gets an override, in whichever module or syntax", async () => {
  const folder = await tempFolder({
    "main.tf": '\uFEFFprovider "azurerm" {\r\n  register = "all"\r\n}\r\nprovider "azurerm" {\r\n alias = "b"\r\n}\r\n',
    ".terraform/modules/hub/p.tf.json": JSON.stringify({ provider: { azure: [{ alias: "hub", register: "core" }] } }),
    "unused/broken.tf": "register {{{",
  });
  await unsetProviderSettings(folder, ["register"]);
  const written = (await readdir(folder, { recursive: true })).filter((path) => path.includes("override")).sort();
  const contents = written.map(async (path) => JSON.parse(await readFile(join(folder, path), "utf8")).provider);
  expect(await Promise.all(contents)).toEqual([
    [{ azure: { alias: "hub", register: null } }],
    [{ azurerm: { register: null } }],
  ]);
});
