import { childOf, type Json } from "../base/json";
import { secretTexts } from "../secrets/mask";
import { isSecretName } from "../secrets/secret-names";
import type { State } from "./state";

/** The text of every value that the state marks, or that sits in an attribute known to hold a secret. */
export function secretsOf(state: State | undefined): string[] {
  const found = Object.values(state?.outputs ?? {}).flatMap(({ value, sensitive }) => (sensitive ? [value] : []));
  for (const { type, attributes, sensitivePaths } of state?.instances.values() ?? []) {
    // The provider marks every parameter's value, and plain ones hold words that are all over a stack.
    if (type === "aws_ssm_parameter" && attributes.type !== "SecureString") continue;
    for (const path of sensitivePaths) found.push(path.reduce<Json | undefined>(childOf, attributes) ?? null);
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "string" && value && isSecretName(name)) found.push(value);
    }
  }
  return secretTexts(found);
}
