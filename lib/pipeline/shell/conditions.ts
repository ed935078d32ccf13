import type { TestExpression, Word } from "unbash";
import { every, isWhollyUnknown, matches, not, same, some, type Truth } from "../symbolic";

/** The arguments of `test` or `[`. Files are not looked at: a run has more of them than the repository. */
export function testArguments(args: string[]): Truth {
  const [first = "", second = "", third = ""] = args;
  if (first === "!") return not(testArguments(args.slice(1)));
  if (args.length === 1) return isWhollyUnknown(first) ? undefined : first !== "";
  if (args.length === 2 && first === "-n") return testArguments([second]);
  if (args.length === 2 && first === "-z") return not(testArguments([second]));
  if (args.length !== 3) return undefined;
  if (["=", "==", "-eq"].includes(second)) return same(first, third);
  return ["!=", "-ne"].includes(second) ? not(same(first, third)) : undefined;
}

/** What `[[ … ]]` holds. */
export function testExpression(test: TestExpression, expand: (word: Word) => string): Truth {
  switch (test.type) {
    case "TestUnary":
      return testArguments([test.operator, expand(test.operand)]);
    case "TestBinary": {
      const [left, right] = [expand(test.left), expand(test.right)];
      if (!["=", "==", "!="].includes(test.operator)) return testArguments([left, test.operator, right]);
      return test.operator === "!=" ? not(matchesPattern(right, left)) : matchesPattern(right, left);
    }
    case "TestLogical":
      return (test.operator === "&&" ? every : some)(test.operands.map((it) => testExpression(it, expand)));
    case "TestNot":
      return (test.negations.length % 2 ? not : (truth: Truth) => truth)(testExpression(test.operand, expand));
    case "TestGroup":
      return testExpression(test.expression, expand);
  }
}

export function matchesPattern(pattern: string, text: string): Truth {
  return /[?[]/.test(pattern) ? undefined : matches(pattern, text);
}
