/** What the text, the comment and a commit status all say of a review. */
import { count } from "../report/text";
import { type NotChecked, type Review, type ReviewItem, WHOLE_RESOURCE } from "./types";

export function countsOf({
  stacks,
}: Pick<Review, "stacks">): Record<"undoes" | "keeps" | "failed" | "notChecked", number> {
  const gaps = stacks.flatMap(({ notChecked }) => notChecked);
  const failed = gaps.filter((gap) => gap.failed).length;
  const total = (list: "undoes" | "keeps"): number => stacks.reduce((sum, stack) => sum + stack[list].length, 0);
  return { undoes: total("undoes"), keeps: total("keeps"), failed, notChecked: gaps.length - failed };
}

/** A warning is certain whatever else failed, so it outranks a failure. */
export function exitCodeOf(review: Pick<Review, "stacks">): 0 | 1 | 2 {
  const { undoes, failed } = countsOf(review);
  return undoes > 0 ? 2 : failed > 0 ? 1 : 0;
}

/** Holds no name or value, and fits a commit status. It is an all-clear only if everything was checked. */
export function headlineOf(review: Pick<Review, "stacks">): string {
  if (review.stacks.length === 0) return "This branch affects no stack.";
  const { undoes, keeps, failed, notChecked } = countsOf(review);
  const verdict =
    undoes > 0
      ? `Applying this would undo ${count(undoes, "live change")}.`
      : failed > 0
        ? "The review is incomplete."
        : `Applying this undoes no live change${notChecked > 0 ? " in what was checked" : ""}.`;
  return [
    verdict,
    ...(failed > 0 ? [`${count(failed, "check")} failed.`] : []),
    ...(keeps > 0 ? [`It keeps ${count(keeps, "live change")}.`] : []),
    ...(notChecked > 0 ? [`${count(notChecked, "item")} not checked.`] : []),
  ].join(" ");
}

export function subjectOf({ address, field }: Pick<NotChecked, "address" | "field">): string {
  return [address, field !== WHOLE_RESOURCE && field].filter(Boolean).join(" ");
}

export function placeOf({ origin, source }: ReviewItem): string | undefined {
  const place = origin ?? source;
  return place && `${place.file}:${place.line}`;
}

export function reasonOf({ source, reason }: NotChecked): string {
  return source ? `${source.file}:${source.line}: ${reason}` : reason;
}

const EFFECTS: Record<NonNullable<ReviewItem["effect"]>, string> = {
  recreates: "It was deleted outside Terraform, and an apply would create it again.",
  destroys: "An apply would destroy the resource, and this change with it.",
  replaces: "An apply would replace the resource, and lose this change.",
};

export function consequenceOf({ effect, field }: ReviewItem): string[] {
  if (effect) return [EFFECTS[effect]];
  return field === WHOLE_RESOURCE ? ["It was deleted outside Terraform, and the branch removes it from the code."] : [];
}
