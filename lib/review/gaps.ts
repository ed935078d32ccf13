/** What a review could not check, apart from the fate of a live change. */
import { isDeepStrictEqual } from "node:util";
import type { ReportDiagnostic } from "../report/types";
import type { Comparison } from "../scan/types";
import { providerKey } from "../stack/provider-uses";
import type { StackCode } from "../stack/types";
import { NOT_FETCHED } from "./branch";
import type { BranchCode } from "./branch-code";
import { editedArguments, VALUE_SETTINGS } from "./trusted-providers";
import type { NotChecked } from "./types";

const NOT_ITS_STATE = "The state holds none of the resources that the base declares. Check its workspace and backend.";

/** A live change may hide in whatever the base's comparison did not read. */
export function gapsInBase({ resources, diagnostics, evaluation }: Comparison): NotChecked[] {
  const ofResources = resources.flatMap(({ result, instance }): NotChecked[] => {
    if (!instance) return [];
    const { address, status, reason, failed, unread = {}, notCompared } = result;
    const fields = Object.entries(unread).filter(([, why]) => why !== reason);
    return [
      ...(reason && (status === "unchecked" || failed) ? [{ address, reason, failed, private: true }] : []),
      ...fields.map(([field, why]) => ({ address, field, reason: why, failed: true, private: true })),
      ...(notCompared ? [{ address, reason: `A quick reading does not compare ${notCompared.join(", ")}.` }] : []),
    ];
  });
  const unreadCode = evaluation!.diagnostics.filter(({ severity }) => severity === "error");
  const wanted = resources.some(({ result }) => result.assumed) ? evaluation!.knowledge().wanted : [];
  const isApplied =
    resources.length === 0 || resources.some(({ instance, result }) => instance && result.status !== "orphaned");
  return [
    ...(isApplied ? [] : [{ reason: NOT_ITS_STATE }]),
    ...[...unreadCode, ...diagnostics].map((it) => ({ ...gapOf(it), private: true })),
    ...wanted.map(({ variable, reason }) => ({
      reason: `A change that a refresh has hidden is not seen in what ${variable} decides: ${reason}`,
    })),
    ...ofResources,
  ];
}

export function gapsInBranch({ configuration: base }: StackCode, head: BranchCode): NotChecked[] {
  const { configuration, evaluation, baseline } = head;
  // Evaluating every body completes the diagnostics.
  for (const each of [evaluation, baseline]) each.knowledge();
  const old = new Set(baseline.diagnostics.map(({ message }) => message));
  const diagnostics = evaluation.diagnostics.filter(({ message }) => !old.has(message)).map(gapOf);

  const edited = baseline.providers.filter((before) => {
    const after = evaluation.providers.find((it) => providerKey(it) === providerKey(before));
    return editedArguments(before, after).some((name) => !VALUE_SETTINGS.includes(name));
  });
  // A setting that is withheld from the branch is not one that it changed.
  const [before, after] = [base, configuration].map(({ backend }) => {
    const known = Object.entries(backend?.config ?? {}).filter(
      ([name]) => !configuration.backend?.unknown.includes(name),
    );
    return [backend?.type, Object.fromEntries(known)];
  });
  const changed = [
    ...(isDeepStrictEqual(before, after) ? [] : ["the backend"]),
    ...edited.map((provider) => `the provider ${providerKey(provider)}`),
  ];
  return [
    ...diagnostics,
    ...changed.map((what) => ({ reason: `The branch changes ${what}, and this review used the base's.` })),
  ];
}

/** A source that is left unfetched on purpose is no failure. */
function gapOf({ severity, message, file, line = 1 }: ReportDiagnostic): NotChecked {
  const failed = severity === "error" && !message.includes(NOT_FETCHED);
  return { reason: message, failed: failed || undefined, source: file ? { file, line } : undefined };
}
