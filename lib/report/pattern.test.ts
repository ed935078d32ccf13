import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesPattern } from "./pattern";

test("a pattern agrees with the regular expression that it stands for", () => {
  const text = (characters: string) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 8 });
  fc.assert(
    fc.property(text("ab.[*"), text("ab.["), (pattern, candidate) => {
      const expression = new RegExp(`^${pattern.replace(/[.[]/g, "\\$&").replaceAll("*", ".*")}$`);
      expect(matchesPattern(pattern, candidate)).toBe(expression.test(candidate));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
