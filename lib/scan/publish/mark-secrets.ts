import { looksSecret } from "../../secrets/mask";
import type { State } from "../../terraform/state";
import { secretsOf } from "../../terraform/state-secrets";
import type { ComparedResource } from "../types";

/** Adds to Terraform's and the code's own marks. `known` are secrets from beyond the state. */
export function markSecrets(resources: ComparedResource[], state: State | undefined, known: string[] = []): void {
  let secrets: string[] | undefined;
  for (const { result, differences, ignored } of resources) {
    for (const difference of [...differences, ...ignored]) {
      secrets ??= [...secretsOf(state), ...known];
      if (!difference.sensitive && looksSecret(result.type, difference, secrets)) difference.sensitive = true;
    }
  }
}
