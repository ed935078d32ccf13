import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

test("the migrations reach today's schema; if not, run `npm run migration -- NAME`", () => {
  const models = (file: string) =>
    readFileSync(file, "utf8")
      .replace(/\/\/.*/g, "")
      .replace(/\s+/g, " ");
  expect(models("prisma/migrations/applied.prisma")).toBe(models("prisma/schema.prisma"));
});
