import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import type { Remote } from "./remote";

interface Access {
  env: Record<string, string>;
  /** These go on the command line, so they hold no secret. */
  settings: [string, string][];
}

const HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$SUTURE_GIT_USER" "$SUTURE_GIT_TOKEN"; }; f`;

/** Hands git a remote's credentials through its environment, or a private file that lives as long as the call. */
export async function withCredentials<T>(remote: Remote | undefined, run: (access: Access) => Promise<T>): Promise<T> {
  if (!remote || remote.config.kind === "local") return run({ env: {}, settings: [] });
  const { config, secrets = {} } = remote;

  if (config.kind === "https") {
    // An empty helper clears the list: the token is neither saved to a keychain nor offered after a redirect.
    const settings: Access["settings"] = [["credential.helper", ""]];
    if (secrets.token) settings.push([`credential.${new URL(config.url).origin}.helper`, HELPER]);
    const env = { SUTURE_GIT_USER: config.username || "x-access-token", SUTURE_GIT_TOKEN: secrets.token ?? "" };
    return run({ env: { ...env, GIT_ASKPASS: "" }, settings });
  }

  const folder = await mkdtemp(join(tmpdir(), "suture-ssh-"));
  const save = async (name: string, text: string) => {
    // OpenSSH refuses a key with CRLF or no final newline, which is how browsers submit one.
    await writeFile(join(folder, name), `${text.replaceAll("\r", "").trim()}\n`, { mode: 0o600 });
    return `"$SUTURE_SSH_FOLDER/${name}"`;
  };
  try {
    const command = ["ssh -o BatchMode=yes -o StrictHostKeyChecking=yes -o ConnectTimeout=20"];
    if (secrets.privateKey) {
      command.push(`-o IdentitiesOnly=yes -o IdentityAgent=none -i ${await save("key", secrets.privateKey)}`);
    }
    if (config.knownHosts?.trim()) {
      const file = await save("known_hosts", config.knownHosts);
      command.push(`-o GlobalKnownHostsFile=${devNull} -o UserKnownHostsFile=${file}`);
    }
    return await run({ env: { GIT_SSH_COMMAND: command.join(" "), SUTURE_SSH_FOLDER: folder }, settings: [] });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
