/** Adopts with no provider: the main arguments of a type that has a kind, and none of its parts. */
import { UserError } from "../../../../base/user-error";
import { idOf, importRuleOf, type Kind, planAdoption } from "../../../../clouds";
import { type Attributes, record } from "../../../../drift/attributes";
import { providerKey } from "../../../../stack/provider-uses";
import { secretsOf } from "../../../../terraform/state-secrets";
import { withoutSecrets } from "../../../plan/secret-values";
import type { Patched } from "../proof/provider-checks";
import type { Located } from "./locate";
import { outOfReach } from "./place";
import { gainsTags, type NewResource } from "./types";

export function writeBySweep(
  { planning: { state }, evaluation }: Patched,
  { parts, reach }: Located,
  { kind, live, unread }: { kind: Kind; live: Attributes; unread?: string },
): NewResource {
  if (unread) throw new UserError(`${parts.id} could not be read whole: ${unread}`, "unavailable");
  // Only versions that take a `region` argument keep one for every type.
  const takesRegion = [...state.instances.values()].some(
    ({ mode, type, provider, attributes }) =>
      mode === "managed" && providerKey(provider) === reach.use.key && type !== "aws_s3_bucket" && attributes.region,
  );
  const region = reach.isInRegion || kind.global ? undefined : parts.region;
  if (region && !takesRegion) throw outOfReach(`${parts.account} in ${region}`);
  const provider = evaluation.providers.find((block) => providerKey(block) === reach.use.key);
  const defaultTags = provider?.get(["default_tags", 0, "tags"]);
  const defaults = defaultTags?.status === "known" ? record(defaultTags.value) : {};
  const { type, importId, body, blocks, ignoreChanges } = withoutSecrets(
    planAdoption(kind, idOf(kind, live) ?? parts.id, live, defaults),
    secretsOf(state),
  );
  const gained = "tags" in live ? Object.keys(defaults).filter((key) => !(key in record(live.tags))) : [];
  return {
    type,
    importId: region ? `${importId}@${region}` : importId,
    body: () => (region ? { region, ...body } : body),
    blocks,
    ignoreChanges,
    warnings: [
      "No provider ran, so only its main arguments are written. Run terraform plan before you merge.",
      importRuleOf(type).parts && "Without its provider, the parts that are resources of their own are not adopted.",
      gained.length > 0 && gainsTags(gained),
      ignoreChanges.length > 0 && `Left out of the code, and ignored: ${ignoreChanges.join(", ")}.`,
    ].filter((warning) => typeof warning === "string"),
  };
}
