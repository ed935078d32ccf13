import { expect, test } from "vitest";
import { AuditContext } from "./audit-context";
import { audit, GITLAB_FILE, memoryTree, WORKFLOW } from "./fixtures/repository";

const values = (count: number) => Array.from({ length: count }, (_, index) => `v${index}`);
const AXES = `{ a: [${values(40)}], b: [${values(40)}] }`;

test.each([
  ["a GitHub matrix", { [WORKFLOW]: `on: push\njobs:\n  a:\n    strategy: { matrix: ${AXES} }` }, "limit of 1024"],
  ["a GitLab matrix", { [GITLAB_FILE]: `a:\n  parallel: { matrix: [${AXES}] }` }, "limit of 200"],
  ["GitLab includes", { [GITLAB_FILE]: `include: [${values(151)}]` }, "limit of 150"],
])("past its limit, %s is refused", async (_name, files, message) => {
  expect((await audit(files)).diagnostics).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test("an audit that has taken too many steps stops", () => {
  const context = new AuditContext(memoryTree({}), "main");
  context.spend(2_000_000);
  expect(() => context.spend()).toThrow("limit of 2,000,000 steps");
});
