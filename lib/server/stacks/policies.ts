import type { Stack } from "../../stack/types";
import { readSetting } from "../settings/store";
import { settingsOf } from "./settings";

/** The surgery policies that the server adds to the repository's. */
export async function policiesOf(stack: { settings: unknown }): Promise<Stack["policies"]> {
  const { allowUnlockedWrites, policy = "" } = settingsOf(stack);
  return {
    allowUnlocked: allowUnlockedWrites,
    documents: [
      { label: "The server's policy", text: (await readSetting("surgery"))?.value.policy ?? "" },
      { label: "The stack's policy", text: policy },
    ],
  };
}
