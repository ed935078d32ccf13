import type { Json } from "../../base/json";
import type { DeclaredResource, ValuePath } from "../../code/hcl/types";
import { secretTexts } from "../../secrets/mask";
import { isSecretAttribute } from "../../secrets/secret-names";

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
