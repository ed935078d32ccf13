import type { Environment } from "../../base/environment";
import type { Json, JsonObject } from "../../base/json";
import { isUserError, UserError } from "../../base/user-error";
import { maskText, secretTexts } from "../../secrets/mask";
import { redactCredentials } from "../../secrets/redact-text";
import { isSecretName } from "../../secrets/secret-names";
import type { AttributePath, BlockSchema } from "../types";
import { pathText } from "../values/convert";
import { sensitivePaths } from "../values/marks";
import { typeOfBlock, valueAt } from "../values/value-types";
import type { Diagnostic, WirePath } from "../wire/messages";

const WARNING = 2;
const MIN_SECRET_LENGTH = 4;
const MAX_MESSAGE_LENGTH = 2000;

/** It has no `cause`, because the provider's own words may hold a secret. */
export class CallError extends UserError {
  constructor(
    readonly kind: "refused" | "unimplemented" | "timeout" | "crash",
    message: string,
  ) {
    super(message, "unavailable");
  }
}

export function hasKind(error: unknown, kind: CallError["kind"]): error is CallError {
  return error instanceof CallError && error.kind === kind;
}

/** The provider's own words when it says no. A crash or a hang says nothing of the code. */
export function refusalOf(error: unknown): string {
  if (!isUserError(error) || hasKind(error, "crash") || hasKind(error, "timeout")) throw error;
  return error.message;
}

export function unlessRefused<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((error: unknown) => void refusalOf(error));
}

export function pathOf({ steps }: WirePath): AttributePath {
  return steps.map(({ name, key, index }) => name ?? key ?? index ?? 0);
}

/** Empty when there are only warnings. */
export function describeErrors(diagnostics: Diagnostic[]): string {
  const errors = diagnostics.filter(({ severity }) => severity !== WARNING);
  const lines = errors.map(({ summary, detail, path }) => {
    const text = [summary || "The provider reported an error", detail].filter(Boolean).join(": ");
    return path?.steps.length ? `${text} (at ${pathText(pathOf(path))})` : text;
  });
  return [...new Set(lines)].join("\n");
}

export function redact(text: string, secrets: string[]): string {
  const spellings = secrets.flatMap((secret) => [
    secret,
    encodeURIComponent(secret.toWellFormed()),
    JSON.stringify(secret).slice(1, -1),
  ]);
  return redactCredentials(maskText(text, spellings)).trim().slice(0, MAX_MESSAGE_LENGTH);
}

/** Variables with a secret's name, and any long value that is not a path, an address or a name. */
export function secretsInEnvironment(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    const isNamed = isSecretName(name) || /KEY/.test(name);
    const isPlain = /^(\/|https?:)/.test(value) || /(PROFILE|REGION|PROJECT|ARN)$/.test(name);
    const isSecret = isNamed ? value.length >= MIN_SECRET_LENGTH : value.length >= 16 && !isPlain;
    return isSecret ? [value] : [];
  });
}

/** A server may quote a header's token without the word before it. */
export function secretsInSettings(settings: JsonObject): string[] {
  return secretTexts([settings], MIN_SECRET_LENGTH).map((text) => text.replace(/^(Bearer|Basic|Token) +(?=\S)/i, ""));
}

export function secretsInObject(schema: BlockSchema, object: JsonObject): string[] {
  const at = (path: AttributePath): Json => valueAt(object, typeOfBlock(schema), path)?.value ?? null;
  return secretTexts(sensitivePaths(schema, object).map(at), MIN_SECRET_LENGTH);
}
