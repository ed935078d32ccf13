import { UserError } from "../base/user-error";
import { declaredIn } from "../code/hcl/presence";
import type { SourceTree } from "../git/source-tree";
import { evaluateCode } from "../stack/evaluate";
import type { StackCode } from "../stack/types";
import type { State } from "../terraform/state";
import { withTrustedSubmodules } from "./branch";
import { evaluateBranch } from "./branch-code";
import { whyNotPlanned, withTrustedProviders } from "./trusted-providers";

/** A branch's own commit, for Accept to edit. It is trusted no more than in a review, before or after the edit. */
export async function editableCode(head: SourceTree, code: StackCode, state: State): Promise<StackCode> {
  const trusted = await evaluateCode(code, state);
  const load = async (merged: SourceTree): Promise<StackCode> => {
    const { configuration, evaluation, baseline, inputs } = await evaluateBranch(
      { merged, renamed: new Map() },
      code.configuration.dir,
      { code, state, evaluation: trusted },
    );
    for (const instance of state.instances.values()) {
      const [before, after] = [baseline, evaluation].map((each) => declaredIn(each.find(instance.address)));
      const why = after && whyNotPlanned(instance, before, after);
      if (why) throw new UserError(`${instance.address}: ${why} Accept on a new branch instead.`, "conflict");
    }
    const safe = withTrustedProviders(evaluation, trusted);
    return {
      ...inputs,
      inputsComplete: code.inputsComplete,
      configuration: { ...configuration, evaluate: async () => safe },
      untrusted: { base: code.configuration, load },
    };
  };
  return load(await withTrustedSubmodules(head, code.configuration.tree));
}
