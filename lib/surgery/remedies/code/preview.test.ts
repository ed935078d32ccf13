import { expect, test } from "vitest";
import { excerptsOf, patchOf } from "./preview";

function versions(before: string) {
  const after = before.replace("small", "large");
  const redact = (text) => text.replace("hunter2", "(sensitive)");
  return { file: "a.tfvars", before, after, shownBefore: redact(before), shownAfter: redact(after) };
}

test("a patch's context shrinks to leave a secret out", () => {
  const file = versions('password = "hunter2"\na = 1\nsize = "small"\nb = 2\nc = 3\n');
  expect(patchOf([file]).split("\n").slice(3)).toEqual([
    "@@ -2,3 +2,3 @@",
    " a = 1",
    '-size = "small"',
    '+size = "large"',
    " b = 2",
    "",
  ]);
  expect(excerptsOf(file)).toMatchObject([
    { line: 1, after: expect.stringMatching(/^password = "\(sensitive\)"\na = 1\nsize = "large"/) },
  ]);
});

test("a secret on the changed line is redacted, and the patch says that it will not apply", () => {
  const patch = patchOf([versions('db = { password = "hunter2", size = "small" }\n')]);
  expect(patch).toContain("Use the branch");
  expect(patch).not.toContain("hunter2");
});
