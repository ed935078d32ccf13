import { primaryLocation } from "@/lib/report/observations";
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

export interface Steps {
  /** The trail, then any other literals that the value is built from. */
  steps: TrailStep[];
  trailLength: number;
  /** The line that every export names too. */
  initial: number;
}

export function stepsOf(resource: ResourceResult, change: FieldChange | undefined): Steps {
  const source = change?.source ?? resource.source;
  const own: TrailStep[] = source
    ? [{ ...source, kind: change?.source ? "attribute" : "block", label: change?.field ?? resource.type }]
    : [];
  const steps = [...(change?.trail?.length ? change.trail : own)];
  const trailLength = steps.length;
  const origins = change?.origins ?? (change?.origin ? [change.origin] : []);
  const indexOf = ({ file, line }: Partial<TrailStep>): number =>
    steps.findLastIndex((step) => step.file === file && step.line === line);
  for (const origin of origins) if (indexOf(origin) < 0) steps.push({ ...origin, kind: "file", label: "" });
  return { steps, trailLength, initial: Math.max(0, indexOf(primaryLocation({ resource, change }) ?? {})) };
}
