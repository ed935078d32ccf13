/** Turns verdicts into a stack's review: masks every value, and finds the lines on the branch. */
import type { Evaluation, Range } from "../code/hcl/types";
import type { Difference } from "../drift/difference";
import { readText } from "../git/source-tree";
import { withoutUndefined } from "../report/assemble";
import { markSecrets } from "../scan/publish/mark-secrets";
import { publish } from "../scan/publish/publish";
import type { ComparedResource, Comparison } from "../scan/types";
import { maskText, secretTexts } from "../secrets/mask";
import { secretsOf } from "../terraform/state-secrets";
import type { NotChecked, StackReview } from "./types";
import type { Verdict } from "./verdict";

export interface Judged {
  resource: ComparedResource;
  verdict: Verdict;
}

export async function publishReview(
  base: Comparison,
  branch: Evaluation,
  judged: Judged[],
  gaps: NotChecked[],
): Promise<StackReview> {
  const items = judged.flatMap(({ resource, verdict }) => ("change" in verdict ? [{ resource, ...verdict }] : []));
  const resources = items.map(({ resource: { result }, change }): ComparedResource => ({
    result,
    differences: [{ ...change }],
    ignored: [],
  }));
  const written = secretsWrittenIn(base.evaluation!);
  for (const { differences } of resources) if (written.feeds(differences[0]!, branch)) differences[0]!.sensitive = true;
  markSecrets(resources, base.state, written.texts);
  const { report } = await publish({ ...base, evaluation: branch, resources });

  const review: StackReview = { stackName: base.name, undoes: [], keeps: [], notChecked: [] };
  for (const [at, { resource, list, effect }] of items.entries()) {
    const { address, type } = resource.result;
    review[list].push(withoutUndefined({ address: address!, type, ...report.resources[at]!.changes[0]!, effect }));
  }
  const secrets = [...secretsOf(base.state), ...written.texts];
  const ofResources = judged.flatMap(({ resource, verdict }): NotChecked[] => {
    if (verdict.list !== "notChecked") return [];
    const { list: _, ...gap } = verdict;
    return [{ address: resource.result.address, ...gap }];
  });
  review.notChecked = [...gaps, ...ofResources].map((gap) =>
    withoutUndefined({ ...gap, reason: maskText(gap.reason, secrets) }),
  );
  return review;
}

/** A secret that is written in the repository reaches the branch's code, which may have dropped its mark. */
function secretsWrittenIn(base: Evaluation): {
  texts: string[];
  feeds(change: Difference, branch: Evaluation): boolean;
} {
  const textAt = ({ tree }: Evaluation, { file, start, end }: Range): string =>
    readText(tree, file)?.slice(start, end) ?? "";
  const literals = base.secretLiterals().flatMap((range) => (range.isSecretItself ? [textAt(base, range)] : []));
  const strings = literals.filter((text) => /^"[^"]|^<</.test(text));
  const labels = base.secretInputs();
  return {
    texts: secretTexts(strings.map((text) => text.replace(/^"|"$/g, ""))),
    feeds(change, branch) {
      const { origins = [], trail = [] } = change.trace?.() ?? {};
      return (
        [...origins, ...trail].some(({ label }) => labels.has(label)) ||
        origins.some(({ range }) => range && strings.includes(textAt(branch, range)))
      );
    },
  };
}
