import { UserError } from "../base/user-error";

/** Terraform's lock record. With these fields, it prints who holds the lock and honours `-lock-timeout`. */
export interface LockInfo {
  ID: string;
  Operation: string;
  Info: string;
  Who: string;
  Version: string;
  Created: string;
  Path: string;
}

export function parseLockInfo(text: string | undefined): Partial<LockInfo> {
  try {
    const fields = Object.entries(JSON.parse(text ?? "") as object).filter(([, value]) => typeof value === "string");
    return Object.fromEntries(fields);
  } catch {
    return {};
  }
}

export class StateLocked extends UserError {
  constructor(
    label: string,
    readonly holder: Partial<LockInfo> = {},
  ) {
    const { Who, Operation, Created, ID } = holder;
    const details = [Who && ` by ${Who}`, Operation && ` for ${Operation}`, Created && ` since ${Created}`];
    super(
      `${label} is locked${details.filter(Boolean).join("").slice(0, 400)}${ID ? ` (lock ${ID})` : ""}.`,
      "conflict",
    );
  }

  /** Some stores give back only a lock's id, and some only its description. */
  isHeldBy({ ID, Info }: LockInfo): boolean {
    const { holder } = this;
    return holder.ID === ID || holder.Info === Info || Boolean(holder.Operation?.includes(`(lock ${ID})`));
  }
}

export class WriteConflict extends UserError {
  constructor(label: string, options?: ErrorOptions) {
    super(`${label} changed while it was being written, so nothing was written.`, "conflict", options);
  }
}
