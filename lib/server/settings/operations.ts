import { z } from "zod";
import { UserError } from "../../base/user-error";
import { action, nothing, query } from "../access/operation";
import { checkField } from "../access/refusal";
import { can, type Grant } from "../access/roles";
import { audit } from "../audit/record";
import type { Tx } from "../db/client";
import { checkGrants } from "../people/grants";
import { discoverIssuer, oidcCallbackUrl } from "../people/oidc";
import { personOf, WITH_LOGINS } from "../people/view";
import { transaction } from "../runtime";
import { DEFAULT_RETENTION_DAYS, readSetting, SETTINGS, writeSetting } from "./store";

const secret = z.string().trim().max(4096).optional();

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
    const before = (await readSetting("oidc"))?.value;
    const grantsOf = (mappings: typeof value.mappings = []): Grant[] => mappings.map(({ grant }) => grant);
    await checkGrants(grantsOf(value.mappings), grantsOf(before?.mappings), (index) => `mappings.${index}.grant`);
    await checkField("issuer", () => discoverIssuer(value, clientSecret));
    await transaction(async (tx) => {
      if (before?.issuer !== value.issuer) await endSignOnSessions(tx);
      await writeSetting(tx, "oidc", value, clientSecret);
      await audit(tx, actor, "settings.changed", { name: "single sign-on" }, value);
    });
  },
);

async function endSignOnSessions(tx: Tx): Promise<void> {
  await tx.session.deleteMany({ where: { bySignOn: true } });
}

export const removeOidc = action("administer", nothing, (actor) =>
  transaction(async (tx) => {
    const users = (await tx.user.findMany(WITH_LOGINS)).map(personOf);
    const admins = users.filter((user) => can(user, "administer"));
    if (admins.length > 0 && admins.every((admin) => admin.followsGroups)) {
      throw new UserError(
        "No admin has a password, so none could sign in again. First give one a reset link, under People.",
        "conflict",
      );
    }
    await tx.setting.deleteMany({ where: { key: "oidc" } });
    await endSignOnSessions(tx);
    await audit(tx, actor, "settings.removed", { name: "single sign-on" });
  }),
);
