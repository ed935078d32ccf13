/** A review as a comment on a pull or merge request. All that others wrote is in code spans, so it stays text. */
import { count, plain, valueText } from "../report/text";
import { type NotChecked, type Review, type ReviewItem, type StackReview, WHOLE_RESOURCE } from "./types";
import { consequenceOf, headlineOf, placeOf, reasonOf, subjectOf } from "./wording";

export interface CommentOptions {
  /** The address of an item's finding. */
  linkOf?(stack: StackReview, item: ReviewItem): string | undefined;
  /** For a public repository: no value, no actor, and no message of a cloud or backend. */
  hideValues?: boolean;
  /** In bytes of UTF-8, which is never fewer than a forge's characters. */
  limit?: number;
  /** Goes into an HTML comment on the first line, to find the comment again by. */
  marker?: string;
  /** Also writes a review that has nothing to say, to replace an earlier warning. */
  always?: boolean;
}

interface Section {
  title: string;
  rows: string[];
  /** Only the last one can be. */
  isFolded?: boolean;
}

const GITHUB_LIMIT = 65_536;
const MAX_SPAN_LENGTH = 400;
const OPEN_ROWS = 10;
const [FOLD, UNFOLD] = ["<details>", "\n</details>\n"];

/** The first line of a comment with this marker. */
export function markerLine(marker: string): string {
  return `<!-- ${marker.replace(/[^\w:./ -]|-(?=-)/g, "_")} -->`;
}

/** Undefined when there is nothing to say. */
export function formatComment(review: Review, options: CommentOptions = {}): string | undefined {
  const { limit = GITHUB_LIMIT, marker, always } = options;
  const sections = sectionsOf(review, options).filter(({ rows }) => rows.length > 0);
  if (sections.length === 0 && !always) return undefined;
  const commits = `${span(review.head.slice(0, 7))} merged into ${span(review.base.slice(0, 7))}`;
  const hidden = options.hideValues ? " Values are hidden, because this repository is public." : "";
  const opening = [
    `${marker ? `${markerLine(marker)}\n` : ""}### ${headlineOf(review)}\n\n`,
    `Suture compared ${commits} with what is live, in ${count(review.stacks.length, "stack")}.${hidden}\n`,
  ].join("");

  const pieces = sections.flatMap(({ title, rows, isFolded }) => {
    const heading = isFolded ? `${FOLD}<summary>${title} (${rows.length})</summary>` : `#### ${title}`;
    return rows.map((row, at) => `${at === 0 ? `\n${heading}\n\n` : ""}- ${row}\n`);
  });
  const upTo = (end: number): string => {
    const shown = pieces.slice(0, end);
    const closing = shown.some((piece) => piece.startsWith(`\n${FOLD}`)) ? UNFOLD : "";
    return opening + shown.join("") + closing + (end < pieces.length ? cutNote(pieces.length - end) : "");
  };
  const whole = upTo(pieces.length);
  if (Buffer.byteLength(whole) <= limit) return whole;
  let room = limit - Buffer.byteLength(opening + UNFOLD + cutNote(pieces.length));
  return upTo(pieces.findIndex((piece) => (room -= Buffer.byteLength(piece)) < 0));
}

function cutNote(left: number): string {
  return `\n**${count(left, "more item")} did not fit.** Run \`suture review\` to see them all.\n`;
}

/** The most urgent first, since a cut takes from the end. */
function sectionsOf({ stacks }: Review, options: CommentOptions): Section[] {
  const gaps = (failed: boolean): string[] =>
    stacks.flatMap((stack) =>
      stack.notChecked.filter((gap) => !!gap.failed === failed).map((gap) => gapRow(stack, gap, options)),
    );
  const items = (list: "undoes" | "keeps"): string[] =>
    stacks.flatMap((stack) => stack[list].map((item) => itemRow(stack, item, list === "keeps", options)));
  const [failures, unchecked] = [gaps(true), gaps(false)];
  // A wall of failures must not push the warnings out.
  const [first, later] = [failures.slice(0, OPEN_ROWS), failures.slice(OPEN_ROWS)];
  return [
    { title: "Failed", rows: first },
    { title: "An apply would undo", rows: items("undoes") },
    { title: "Also failed", rows: later },
    { title: "Written into the code", rows: items("keeps") },
    { title: "Not checked", rows: unchecked, isFolded: unchecked.length > OPEN_ROWS },
  ];
}

function itemRow(stack: StackReview, item: ReviewItem, isKept: boolean, options: CommentOptions): string {
  const { actor, field, live, declared, added = [], removed = [], effect } = item;
  const link = options.linkOf?.(stack, item);
  const place = placeOf(item);
  const values =
    added.length + removed.length > 0
      ? [
          ...added.slice(0, 5).map((one) => `Added live: ${span(valueText(one))}`),
          ...removed.slice(0, 5).map((one) => `Removed live: ${span(valueText(one))}`),
          ...(added.length > 5 || removed.length > 5
            ? [`${count(added.length + removed.length, "item")} in all.`]
            : []),
        ]
      : [`Live: ${span(valueText(live))}${isKept || effect ? "" : `, after an apply: ${span(valueText(declared))}`}`];
  const details = [
    ...consequenceOf(item),
    ...(options.hideValues || field === WHOLE_RESOURCE ? [] : values),
    ...(actor && !options.hideValues ? [`Changed by ${span(actor.name)} at ${span(actor.time)}`] : []),
    ...(place ? [`Code: ${span(place)}`] : []),
  ];
  const title = `${span(stack.stackName)}: ${span(subjectOf(item))}${link ? ` ([finding](<${encodeLink(link)}>))` : ""}`;
  return [title, ...details].join("\n  - ");
}

function gapRow({ stackName }: StackReview, gap: NotChecked, { hideValues }: CommentOptions): string {
  const subject = subjectOf(gap);
  const reason = hideValues && gap.private ? "The reason is not shown in public." : span(reasonOf(gap));
  return `${span(stackName)}${subject ? `: ${span(subject)}` : ""}\n  - ${reason}`;
}

/** On one line, in more backticks than it holds in a row. Neither forge finds a mention, reference or action there. */
function span(given: string): string {
  const line = plain(given.replace(/\s*[\n\u2028\u2029]\s*/g, " "));
  const text = line.length > MAX_SPAN_LENGTH ? `${[...line].slice(0, MAX_SPAN_LENGTH - 1).join("")}…` : line;
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return /^[` ]|[` ]$|^$/.test(text) ? `${fence} ${text} ${fence}` : fence + text + fence;
}

function encodeLink(link: string): string {
  return link.replace(/[\s<>\\]/g, encodeURIComponent);
}
