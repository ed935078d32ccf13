import { UserError } from "../base/user-error";
import { plain } from "../report/text";
import { formatComment } from "../review/comment";
import { reviewCheckout } from "../review/local/review-checkout";
import { formatReview } from "../review/text";
import { exitCodeOf } from "../review/wording";
import type { LocalOptions } from "../stack/local/code";
import { providerProgress } from "./provider-progress";
import type { ReviewFlags } from "./review";

/** Resolves to the exit code. */
export async function runReview(repo: string, stack: LocalOptions, flags: ReviewFlags): Promise<number> {
  const { hideValues, format: chosen } = flags;
  const format = flags.json ? "json" : chosen;
  if (hideValues && format !== "markdown")
    throw new UserError("--hide-values is for a comment. Add --format markdown.");
  const review = await reviewCheckout(repo, flags.base, {
    stack,
    depth: flags.quick ? "quick" : "full",
    withActors: flags.who,
    onProgress: (message) => console.error(plain(message)),
    onDownload: providerProgress(),
  });
  const formats = {
    text: () => formatReview(review),
    json: () => `${JSON.stringify(review, null, 2)}\n`,
    markdown: () => formatComment(review, { hideValues, always: true }),
  };
  // A reader such as `head` may leave early.
  process.stdout.on("error", () => {});
  process.stdout.write(formats[format]()!);
  return exitCodeOf(review);
}
