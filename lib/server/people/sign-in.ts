import { hashPassword, verifyPassword } from "better-auth/crypto";
import { z } from "zod";
import { UserError } from "../../base/user-error";
import { count } from "../../report/text";
import { sha256 } from "../../secrets/encryption";
import { parseInput } from "../access/operation";
import { clearWindow, countInWindow } from "../jobs/rate-window";
import { db } from "../runtime";
import { startSession } from "./sessions";

const WINDOW_MS = 5 * 60_000;
const TRIES_PER_EMAIL = 10;
const TRIES_PER_CLIENT = 100;

export const PASSWORD_LOGIN = "credential";
export const emailSchema = z.string().trim().toLowerCase().max(254).pipe(z.email("Give an email address."));

const credentialsSchema = z.object({ email: emailSchema, password: z.string().min(1, "Give your password.").max(256) });

async function spendTry(name: string, limit: number): Promise<number> {
  const { used, resetsAt } = await countInWindow(name, WINDOW_MS);
  if (used <= limit) return resetsAt;
  const minutes = Math.ceil((resetsAt - Date.now()) / 60_000);
  throw new UserError(`Too many sign-in attempts. Try again in ${count(minutes, "minute")}.`, "limit");
}

/** Returns `Set-Cookie` values. `client` is the caller's network address. */
export async function signIn(input: unknown, client: string): Promise<string[]> {
  const { email, password } = parseInput(credentialsSchema, input);
  const emailWindow = `sign-in:email:${sha256(email)}`;
  await spendTry(`sign-in:client:${sha256(client)}`, TRIES_PER_CLIENT);
  const resetsAt = await spendTry(emailWindow, TRIES_PER_EMAIL);

  const login = await db().login.findFirst({ where: { providerId: PASSWORD_LOGIN, user: { email } } });
  // An unknown address costs a hash too, so that timing does not tell who has an account.
  const matches = login?.password
    ? await verifyPassword({ hash: login.password, password })
    : !(await hashPassword(password));
  if (!login || !matches) {
    throw new UserError("That email and password do not match. An admin can send you a reset link.", "unauthenticated");
  }
  await clearWindow(emailWindow, resetsAt);
  return startSession(login.userId);
}
