/** Refusals that a form can show in place. No Node imports: the screens use these too. */
import type { z } from "zod";
import { type ErrorCode, isUserError, UserError } from "../../base/user-error";

export interface FieldProblem {
  /** Within the operation's input, such as `stacks.0.labels.1`. */
  path: string;
  message: string;
}

export interface RefusalDetails {
  fields?: FieldProblem[];
  /** What the change would break. The same input with `confirmed: true` goes ahead. */
  consequences?: string[];
}

export class Refusal extends UserError {
  constructor(
    message: string,
    code: ErrorCode,
    readonly details: RefusalDetails,
    options?: ErrorOptions,
  ) {
    super(message, code, options);
  }
}

export function fieldError(
  path: string,
  message: string,
  code: ErrorCode = "invalid",
  options?: ErrorOptions,
): Refusal {
  return new Refusal(message, code, { fields: [{ path, message }] }, options);
}

/** Lays whatever `work` refuses on one field. */
export async function checkField<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw isUserError(cause) ? fieldError(path, cause.message, cause.code, { cause }) : cause;
  }
}

export function requireConfirmation(confirmed: boolean, consequences: string[]): void {
  if (!confirmed && consequences.length > 0) throw new Refusal(consequences.join(" "), "conflict", { consequences });
}

/** For a problem with no field on screen: `stacks.0.varFiles.1` reads "Var files". */
function describeProblem({ path, message }: FieldProblem): string {
  const name = path.split(".").findLast((step) => /\D/.test(step));
  const words = name?.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words ? `${words[0]!.toUpperCase()}${words.slice(1)}: ${message}` : message;
}

export function describeProblems(problems: FieldProblem[]): string {
  return [...new Set(problems.map(describeProblem))].join(" ");
}

const EXPECTED: Record<string, string> = {
  string: "Enter text.",
  number: "Enter a number.",
  int: "Enter a whole number.",
  boolean: "Choose true or false.",
  array: "Give a list.",
  date: "Enter a date.",
};
const UNITS: Record<string, string> = { string: "characters", array: "items" };

/** Replaces zod's own messages, which are written for programmers. A schema's message comes first. */
export function plainWords(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return "Required";
  switch (issue.code) {
    case "invalid_type":
      return EXPECTED[issue.expected] ?? "Give a set of named values.";
    case "invalid_value":
      return `Choose one of ${issue.values.join(", ")}.`;
    case "invalid_union":
      return Array.isArray(issue.options)
        ? `Choose one of ${issue.options.join(", ")}.`
        : "This is not in a form that Suture reads.";
    case "too_small":
      if (!UNITS[issue.origin]) return `Enter ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`;
      return issue.minimum === 1 ? "Required" : `Give at least ${issue.minimum} ${UNITS[issue.origin]}.`;
    case "too_big":
      if (!UNITS[issue.origin]) return `Enter ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}.`;
      return `Give at most ${issue.maximum} ${UNITS[issue.origin]}.`;
    case "invalid_format":
      if (issue.format === "email") return "Enter an email address.";
      if (issue.format === "url") return "Enter a full address, such as https://example.com.";
      if (issue.format === "date") return "Enter a date such as 2026-01-31.";
      return issue.format === "datetime"
        ? "Enter a time such as 2026-01-31T09:00:00Z."
        : "This is not in the expected form.";
    case "unrecognized_keys":
      return `There is no setting named ${issue.keys.join(" or ")}.`;
    default:
      return "This value cannot be used.";
  }
}
