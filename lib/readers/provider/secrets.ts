/** A provider's message may quote the values that it was given. */
import { type Json, jsonAt, type JsonObject } from "../../base/json";
import { isUserError, UserError } from "../../base/user-error";
import type { DeclaredResource, ValuePath } from "../../code/hcl/types";
import type { BlockSchema } from "../../providers/types";
import { sensitivePaths } from "../../providers/values/marks";
import { maskText, secretTexts } from "../../secrets/mask";
import { isSecretAttribute } from "../../secrets/secret-names";

const MAX_MESSAGE_LENGTH = 600;

/** On one line, short, and with none of `secrets`. */
export function shownMessage(message: string, secrets: string[]): string {
  const text = maskText(message, secrets).replace(/\s+/g, " ");
  return text.length > MAX_MESSAGE_LENGTH ? `${text.slice(0, MAX_MESSAGE_LENGTH).toWellFormed()}…` : text;
}

/** The secret texts in a resource's code, which its state may not hold. */
export function declaredSecrets(resource: DeclaredResource | undefined): string[] {
  if (!resource) return [];
  const under = (path: ValuePath): Json[] => {
    const declared = resource.get(path);
    const { keys } = resource.keys(path);
    if (keys.length > 0) return keys.flatMap((key) => under([...path, key]));
    const isSecret = declared.sensitive || isSecretAttribute(resource.type, path);
    return declared.status === "known" && isSecret ? [declared.value] : [];
  };
  return secretTexts(under([]));
}

/** Passes a provider's error on, without what the schema calls sensitive in `values`. */
export function rejectMasked(schema: BlockSchema, ...values: JsonObject[]): (error: unknown) => never {
  return (error) => {
    if (!isUserError(error)) throw error;
    const marked = values.flatMap((value) => sensitivePaths(schema, value).map((path) => jsonAt(value, path) ?? null));
    // As its cause, the error would keep the secret.
    throw new UserError(maskText(error.message, secretTexts(marked)), error.code);
  };
}
