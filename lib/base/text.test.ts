import fc from "fast-check";
import { expect, test } from "vitest";
import { github, memoryTree, WORKFLOW } from "../pipeline/fixtures/repository";
import { auditPipeline } from "../pipeline/audit";
import { readPolicyFiles } from "../surgery/policy/file";
import { decodeText } from "./text";

const utf16 = (text: string) => Buffer.from(text, "utf16le");

test("any UTF-8 text reads the same with and without a BOM", () => {
  const texts = fc.string({ unit: "binary" }).filter((text) => !/^\uFEFF|\0/.test(text));
  const same = (text: string) => [text, `\uFEFF${text}`].every((saved) => decodeText(Buffer.from(saved), "a") === text);
  fc.assert(fc.property(texts, same), { seed: 1 });
});

test.each([
  ["UTF-16", utf16("\uFEFFa: 1"), "a.yml:1: This is UTF-16. Save it as UTF-8."],
  ["big-endian UTF-16", utf16("\uFEFFa: 1").swap16(), "a.yml:1: This is UTF-16. Save it as UTF-8."],
  ["UTF-16 with no BOM", utf16("a: 1"), "a.yml:1: This is UTF-16. Save it as UTF-8."],
  ["Latin-1", Buffer.from("a: 1\r\nb: café\r\n", "latin1"), "a.yml:2: This is not UTF-8. Save it as UTF-8."],
])("%s is refused with its line", (_, bytes, message) => {
  expect(() => decodeText(bytes, "a.yml")).toThrow(message);
});

function withUtf16(file: string, text: string) {
  const tree = memoryTree({ ...github(), [file]: text });
  return { ...tree, read: (path: string) => (path === file ? utf16(`\uFEFF${text}`) : tree.read(path)) };
}

test.each([
  [WORKFLOW, github()[WORKFLOW]!],
  [".gitlab-ci.yml", "stages: [plan]\n"],
  [".terraform-version", "1.9.5\n"],
])("an audit reports a UTF-16 %s", async (file, text) => {
  const { diagnostics } = await auditPipeline(withUtf16(file, text), { defaultBranch: "main" });
  expect(diagnostics).toMatchObject([
    { file, line: 1, incomplete: true, message: "This is UTF-16. Save it as UTF-8." },
  ]);
});

test("a UTF-16 policy is refused", () => {
  expect(() => readPolicyFiles(withUtf16(".suture.yml", "surgery: {}\n"), ".")).toThrow(
    ".suture.yml:1: This is UTF-16.",
  );
});
