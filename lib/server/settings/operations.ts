import { z } from "zod";
import { action, nothing, query } from "../access/operation";
import { audit } from "../audit/record";
import { discoverIssuer, oidcCallbackUrl } from "../people/oidc";
import { transaction } from "../runtime";
import { DEFAULT_RETENTION_DAYS, readSetting, SETTINGS, writeSetting } from "./store";

const secret = z.string().max(4096).optional();

export const settings = query("administer", nothing, async () => {
  const [retention, oidc, smtp] = await Promise.all([
    readSetting("retention"),
    readSetting("oidc"),
    readSetting("smtp"),
  ]);
  return {
    retentionDays: retention?.value.days ?? DEFAULT_RETENTION_DAYS,
    oidc: oidc?.value,
    oidcCallbackUrl: oidcCallbackUrl(),
    smtp: smtp?.value,
  };
});

export const saveRetention = action("administer", SETTINGS.retention, (actor, value) =>
  transaction(async (tx) => {
    await writeSetting(tx, "retention", value);
    await audit(tx, actor, "settings.changed", { name: "retention" }, value);
  }),
);

export const saveSmtp = action(
  "administer",
  SETTINGS.smtp.extend({ password: secret }),
  (actor, { password, ...value }) =>
    transaction(async (tx) => {
      await writeSetting(tx, "smtp", value, password);
      await audit(tx, actor, "settings.changed", { name: "email" }, value);
    }),
);

export const saveOidc = action(
  "administer",
  SETTINGS.oidc.extend({ clientSecret: secret }),
  async (actor, { clientSecret, ...value }) => {
    await discoverIssuer(value, clientSecret);
    await transaction(async (tx) => {
      await writeSetting(tx, "oidc", value, clientSecret);
      await audit(tx, actor, "settings.changed", { name: "single sign-on" }, value);
    });
  },
);

export const removeOidc = action("administer", nothing, (actor) =>
  transaction(async (tx) => {
    await tx.setting.deleteMany({ where: { key: "oidc" } });
    await audit(tx, actor, "settings.removed", { name: "single sign-on" });
  }),
);
