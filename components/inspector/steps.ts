import type { FieldChange, ResourceResult, StepKind, TrailStep } from "@/lib/report/types";

export const STEP_KINDS: Record<StepKind, string> = {
  attribute: "Attribute",
  block: "Block",
  provider: "Provider",
  "module-call": "Module call",
  "module-input": "Module input",
  "module-output": "Module output",
  each: "for_each",
  local: "Local",
  "variable-default": "Default",
  tfvars: "Variable file",
  file: "File",
  "terragrunt-input": "Terragrunt input",
  "stack-variable": "Stack variable",
};

/** The trail, then any other literals that the value is built from. `initial` is the one that supplies the value. */
export function stepsOf(
  resource: ResourceResult,
  change: FieldChange | undefined,
): { steps: TrailStep[]; initial: number } {
  const source = change?.source ?? resource.source;
  const own: TrailStep[] = source
    ? [{ ...source, kind: change?.source ? "attribute" : "block", label: change?.field ?? resource.type }]
    : [];
  const steps = [...(change?.trail?.length ? change.trail : own)];
  const indexOf = ({ file, line }: Partial<TrailStep>): number =>
    steps.findLastIndex((step) => step.file === file && step.line === line);
  for (const origin of change?.origins ?? (change?.origin ? [change.origin] : [])) {
    if (indexOf(origin) < 0) steps.push({ ...origin, kind: "file", label: "part of the value" });
  }
  return {
    steps,
    initial: Math.max(0, change?.origin ? indexOf(change.origin) : steps.findLastIndex((step) => step.file)),
  };
}
