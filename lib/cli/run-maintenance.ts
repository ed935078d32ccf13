import { resolve } from "node:path";
import { type Role, SYSTEM } from "../server/access/roles";
import { audit } from "../server/audit/record";
import { backup } from "../server/backup/backup";
import { restore } from "../server/backup/restore";
import { rotateKey } from "../server/db/data-key";
import { createApiToken, createResetLink } from "../server/people/operations";
import { type InstallationFlags, withInstallation } from "./installation";

export function runResetPassword(email: string, flags: InstallationFlags): Promise<void> {
  return withInstallation(flags, async () => console.log((await createResetLink(SYSTEM, { email })).url));
}

interface TokenFlags extends InstallationFlags {
  role: Role;
  name: string;
  label?: string[];
  account?: string[];
  expiresInDays?: number;
}

/** The token belongs to the installation and to no person, and leaves the link that makes the first admin as it is. */
export function runCreateToken({ role, name, label, account, expiresInDays, ...flags }: TokenFlags): Promise<void> {
  return withInstallation({ ...flags, create: true }, async () => {
    const grants = [{ role, labels: label, accounts: account }];
    console.log((await createApiToken(SYSTEM, { name, grants, expiresInDays })).token);
  });
}

export function runBackup(file: string, flags: InstallationFlags): Promise<void> {
  return withInstallation(flags, async () => {
    await backup(resolve(file));
    console.log(`Wrote ${file}. Keep the encryption key too: the backup cannot be restored without it.`);
  });
}

export function runRestore(file: string, flags: InstallationFlags & { replace?: boolean }): Promise<void> {
  return withInstallation({ ...flags, create: true }, async () => {
    const rows = await restore(resolve(file), {
      replace: flags.replace,
      key: process.env.SUTURE_BACKUP_KEY || undefined,
    });
    console.log(`Restored ${rows} rows from ${file}.`);
  });
}

export function runRotateKey(flags: InstallationFlags): Promise<void> {
  return withInstallation(flags, async ({ db, config }) => {
    const file = await rotateKey(db, config, process.env.SUTURE_NEW_ENCRYPTION_KEY || undefined);
    await audit(db, SYSTEM, "installation.key-rotated", { name: "encryption key" });
    console.log(
      file
        ? `The new key is in ${file}.`
        : "Done. Set SUTURE_ENCRYPTION_KEY to the new key before any process next starts.",
    );
    console.log("Backups made before now still need the old key.");
  });
}
