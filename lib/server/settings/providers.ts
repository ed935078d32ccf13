import { DEFAULT_PROVIDERS } from "../../providers/install/allowed";
import { action, nothing, query } from "../access/operation";
import { audit } from "../audit/record";
import { transaction } from "../runtime";
import { readAllowedProviders, SETTINGS, writeSetting } from "./store";

export const allowedProviders = query("administer", nothing, async () => ({
  defaults: DEFAULT_PROVIDERS,
  allowed: await readAllowedProviders(),
}));

export const saveAllowedProviders = action("administer", SETTINGS.providers, async (actor, { allowed }) => {
  const [before, after] = [await readAllowedProviders(), [...new Set(allowed)]];
  await transaction(async (tx) => {
    await writeSetting(tx, "providers", { allowed: after });
    await audit(tx, actor, "settings.changed", { name: "allowed providers" }, { before, after });
  });
});
