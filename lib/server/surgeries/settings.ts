import { parsePolicy } from "../../surgery/policy/file";
import { action, nothing, query } from "../access/operation";
import { checkField } from "../access/refusal";
import { audit } from "../audit/record";
import { transaction } from "../runtime";
import { SETTINGS, readSetting, writeSetting } from "../settings/store";

export const surgerySettings = query(
  "administer",
  nothing,
  async () => (await readSetting("surgery"))?.value ?? SETTINGS.surgery.parse({}),
);

export const saveSurgerySettings = action("administer", SETTINGS.surgery, async (actor, value) => {
  await checkField("policy", () => parsePolicy("Policy", value.policy));
  await transaction(async (tx) => {
    await writeSetting(tx, "surgery", value);
    await audit(tx, actor, "settings.changed", { name: "surgery" }, value);
  });
});
