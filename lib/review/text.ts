import { plain, valueText } from "../report/text";
import { type Review, type ReviewItem, WHOLE_RESOURCE } from "./types";
import { consequenceOf, headlineOf, placeOf, reasonOf, subjectOf } from "./wording";

const LABEL_WIDTH = 12;

/** For a terminal: the warnings of each stack last, and the verdict at the end. */
export function formatReview(review: Review): string {
  const stacks = review.stacks.map(({ stackName, undoes, keeps, notChecked }) => {
    const lines = [
      ...keeps.flatMap((item) => entry("keeps", [subjectOf(item), ...detailsOf(item, true)])),
      ...notChecked.flatMap((gap) => entry(gap.failed ? "failed" : "not checked", [subjectOf(gap), reasonOf(gap)])),
      ...undoes.flatMap((item) => entry("undoes", [subjectOf(item), ...detailsOf(item, false)])),
    ];
    return [plain(stackName), ...(lines.length > 0 ? lines : ["  nothing to undo"])].join("\n");
  });
  return `${[...stacks, headlineOf(review)].join("\n\n")}\n`;
}

function entry(label: string, lines: string[]): string[] {
  return lines.filter(Boolean).map((line, at) => `  ${(at === 0 ? label : "").padEnd(LABEL_WIDTH)} ${plain(line)}`);
}

function detailsOf(item: ReviewItem, isKept: boolean): string[] {
  const { field, live, declared, added = [], removed = [], effect, actor } = item;
  const place = placeOf(item);
  const values =
    added.length + removed.length > 0
      ? [
          ...added.map((one) => `added live: ${valueText(one, Infinity)}`),
          ...removed.map((one) => `removed live: ${valueText(one, Infinity)}`),
        ]
      : [`live: ${valueText(live)}${isKept || effect ? "" : `, after an apply: ${valueText(declared)}`}`];
  return [
    ...consequenceOf(item),
    ...(field === WHOLE_RESOURCE ? [] : values),
    ...(actor ? [`changed by ${actor.name}: ${actor.event} at ${actor.time}`] : []),
    ...(place ? [`at ${place}`] : []),
  ];
}
