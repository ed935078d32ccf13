import { expect, test } from "vitest";
import { withoutSecrets } from "./secret-values";

test("an adoption leaves out and ignores what looks like a secret, and nothing else", () => {
  const body = {
    name: "a",
    description: "see https://me:hunter2@db/",
    tags: { db_password: "x", Team: "core", Note: "is known-secret" },
  };
  expect(
    withoutSecrets({ type: "aws_iam_role", importId: "a", body, blocks: [], ignoreChanges: [] }, ["known-secret"]),
  ).toMatchObject({
    body: { name: "a", tags: { Team: "core" } },
    ignoreChanges: ["description", 'tags["db_password"]', 'tags["Note"]'],
  });
});
