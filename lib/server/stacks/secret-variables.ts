/** Keeps the values of a stack's secret pasted variables out of what is stored about it. */
import type { Json } from "../../base/json";
import { isUserError } from "../../base/user-error";
import { type PastedVariable, pastedVariables } from "../../code/hcl/eval/variables/variable-text";
import type { Report, ReportDiagnostic } from "../../report/types";
import { KnownSecrets } from "../../secrets/known-secrets";
import type { Stack } from "../db/client";
import { db, unseal } from "../runtime";
import type { ScanResult } from "../scans/runner";
import { settingsOf } from "./settings";

type Holder = Pick<Stack, "settings" | "sealedVariables">;

/** Text that an earlier release accepted may not parse. Its scans then say why, and it must still be replaceable. */
export function storedVariables(stack: Holder): PastedVariable[] {
  try {
    return pastedVariables(unseal<string>(stack.sealedVariables) ?? "");
  } catch (error) {
    if (isUserError(error)) return [];
    throw error;
  }
}

function secretVariables(stack: Holder): { name: string; value: Json }[] {
  const { plainVariables } = settingsOf(stack);
  return storedVariables(stack)
    .filter(({ name }) => !plainVariables.includes(name))
    .map(({ name, value }) => ({ name, value: [value, partsOf(value)] }));
}

/** A `TF_VAR_` line gives a list or a map as one text. */
function partsOf(value: Json): string[] {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return [];
  return [...value.matchAll(/"((?:[^"\\]|\\.)*)"(\s*[:=])?/g)].flatMap(([, text, isKey]) => (isKey ? [] : [text!]));
}

export function secretsOfStack(stack: Holder): KnownSecrets {
  return new KnownSecrets(secretVariables(stack).map(({ value }) => value));
}

export async function secretsOfStackId(id: string): Promise<KnownSecrets> {
  const stack = await db().stack.findUnique({ where: { id } });
  return stack ? secretsOfStack(stack) : new KnownSecrets([]);
}

/** Terraform refuses a sensitive `for_each` for the same reason: an address cannot be hidden. */
function addressWarnings(stack: Holder, { resources }: Report): ReportDiagnostic[] {
  const keys = resources.flatMap(({ address = "" }) => address.match(/\[".*?"\]/g) ?? []).join("\n");
  return secretVariables(stack)
    .filter(({ value }) => new KnownSecrets([value]).text(keys) !== keys)
    .map(({ name }) => ({
      severity: "warning",
      message: `A value of the secret variable ${name} is part of a resource's address, which is always shown. Mark it plain, or keep it out of for_each keys.`,
    }));
}

export function withoutSecretVariables(stack: Holder, result: ScanResult): ScanResult {
  if (!stack.sealedVariables) return result;
  const secrets = secretsOfStack(stack);
  const report = secrets.report(result.report);
  const files = Object.entries(result.evidence.files).map(([file, text]) => [file, secrets.text(text)]);
  return {
    ...result,
    report: { ...report, diagnostics: [...report.diagnostics, ...addressWarnings(stack, report)] },
    evidence: { files: Object.fromEntries(files), diffs: secrets.hideIn(result.evidence.diffs) },
  };
}
