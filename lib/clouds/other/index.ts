import { UserError } from "../../base/user-error";
import type { ConfigOf } from "../account";
import type { CloudModule } from "../driver";

/**
 * Lets another provider's accounts be stored, paired and opened like any cloud's. Suture makes no calls of its own to
 * them and knows none of their types, so only `lib/stack/other-account.ts` ever uses their settings.
 */
export const OTHER: CloudModule = {
  cloud: "other",
  kinds: [],
  accountRegion: () => ({}),
  whyUnlisted: "Suture cannot list the resources of another provider.",
  ambient() {
    throw new UserError("Here, another provider takes its settings from its block and its usual variables.");
  },
  connect({ config }) {
    const { id, source } = config as ConfigOf<"other">;
    return {
      regions: [],
      identity: async () => ({ cloud: "other", account: id ?? source, principal: source }),
      providerCredentials: async () => ({ env: {} }),
      api: () => undefined,
      send: () => Promise.reject(new Error(`Only its provider can change a resource of ${source}.`)),
    };
  },
  provider: { names: [], harmless: [], configure: async () => ({ settings: {} }) },
  credentialVariables: /(?!)/,
  terraformEnvironment: async () => ({}),
};
