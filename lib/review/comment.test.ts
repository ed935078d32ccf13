import fc from "fast-check";
import { expect, test } from "vitest";
import { formatComment } from "./comment";
import type { Review, ReviewItem, StackReview } from "./types";
import { exitCodeOf } from "./wording";

const ITEM: ReviewItem = {
  address: "aws_sqs_queue.jobs",
  type: "aws_sqs_queue",
  field: "delay_seconds",
  declared: 1,
  state: 1,
  live: 60,
  cause: "cloud",
  origin: { file: "envs/prod/main.tf", line: 7, commit: null },
  actor: { name: "on-call", event: "SetQueueAttributes", eventId: "1", time: "2026-01-01T00:00:00Z" },
};
const DENIED = {
  address: "aws_s3_bucket.logs",
  reason: "Denied in account 111111111111.",
  failed: true,
  private: true,
};

function reviewOf(stack: Partial<StackReview>): Review {
  const stacks = [{ stackName: "envs/prod", undoes: [], keeps: [], notChecked: [], ...stack }];
  return { formatVersion: 1, base: "b".repeat(40), head: "a".repeat(40), stacks };
}

test("the summary comes first, then the failures, then each warning with its link", () => {
  const linkOf = (): string => "https://suture.example.com/findings/1 (a)";
  expect(formatComment(reviewOf({ undoes: [ITEM], notChecked: [DENIED] }), { marker: "suture-review", linkOf })).toBe(
    [
      "<!-- suture-review -->",
      "### Applying this would undo 1 live change. 1 check failed.",
      "",
      "Suture compared `aaaaaaa` merged into `bbbbbbb` with what is live, in 1 stack.",
      "",
      "#### Failed",
      "",
      "- `envs/prod`: `aws_s3_bucket.logs`",
      "  - `Denied in account 111111111111.`",
      "",
      "#### An apply would undo",
      "",
      "- `envs/prod`: `aws_sqs_queue.jobs delay_seconds` ([finding](<https://suture.example.com/findings/1%20(a)>))",
      "  - Live: `60`, after an apply: `1`",
      "  - Changed by `on-call` at `2026-01-01T00:00:00Z`",
      "  - Code: `envs/prod/main.tf:7`",
      "",
    ].join("\n"),
  );
});

test("there is no comment when there is nothing to say, unless one must be replaced", () => {
  expect(formatComment(reviewOf({}))).toBeUndefined();
  expect(formatComment(reviewOf({}), { always: true })).toContain("undoes no live change.");
});

test("a public comment has no value, person or message of the cloud", () => {
  const rule = { ...ITEM, added: ["203.0.113.9"] };
  const text = formatComment(reviewOf({ undoes: [ITEM, rule], keeps: [ITEM], notChecked: [DENIED] }), {
    hideValues: true,
  });
  expect(text).toContain("aws_sqs_queue.jobs delay_seconds");
  expect(text).not.toMatch(/60|on-call|111111111111|203\.0/);
});

test("a warning outranks a failure in the exit code, and what is merely not checked is no failure", () => {
  const stacks = [{ undoes: [ITEM], notChecked: [DENIED] }, { notChecked: [DENIED] }, { notChecked: [{ reason: "" }] }];
  expect(stacks.map((stack) => exitCodeOf(reviewOf(stack)))).toEqual([2, 1, 0]);
});

/** As CommonMark reads them: from a run of backticks to the next run of the same length. */
const withoutSpans = (text: string): string => text.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "·");

test("whatever others wrote stays inside code spans", () => {
  const tricks = [
    "`",
    "``",
    "|",
    "\n",
    "\r",
    "\n/merge",
    "@all",
    "#1",
    "<img>",
    "-->",
    "\\",
    " ",
    "[a](b)",
    "\u2028",
    "é",
  ];
  const hostile = fc.array(fc.constantFrom(...tricks), { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));
  const commentWith = (text: string): string => {
    const item = { ...ITEM, address: text, field: text, live: text, declared: [text] };
    const placed = { ...item, origin: { file: text, line: 1, commit: null }, actor: { ...ITEM.actor!, name: text } };
    const notChecked = [{ address: text, reason: text }];
    return formatComment(
      reviewOf({ stackName: text, undoes: [placed], keeps: [{ ...item, added: [text] }], notChecked }),
    )!;
  };
  const shape = withoutSpans(commentWith("plain"));
  fc.assert(
    fc.property(hostile, (text) => void expect(withoutSpans(commentWith(text))).toBe(shape)),
    { seed: 19, numRuns: 300 },
  );
});

test("a long comment is cut between items, within the limit, and counts what it left out", () => {
  const undoes = Array.from({ length: 20 }, () => ({ ...ITEM, live: "é".repeat(5000) }));
  const notChecked = Array.from({ length: 300 }, () => ({ reason: "It has no reader." }));
  fc.assert(
    fc.property(fc.integer({ min: 400, max: 20_000 }), (limit) => {
      const text = formatComment(reviewOf({ undoes, notChecked }), { limit })!;
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(limit);
      expect(text).toMatch(/^### Applying this would undo 20 live changes/);
      expect((text.match(/^- /gm)?.length ?? 0) + Number(/(\d+) more items? did not fit/.exec(text)![1])).toBe(320);
      expect(text.includes("</details>")).toBe(text.includes("<details>"));
    }),
    { seed: 19, numRuns: 50 },
  );
});
