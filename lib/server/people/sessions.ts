import { hkdfSync } from "node:crypto";
import { betterAuth, type BetterAuthOptions } from "better-auth/minimal";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { createAuthEndpoint } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { z } from "zod";
import { log } from "../log";
import { type Runtime, runtime } from "../runtime";

const SESSION_SECONDS = 7 * 24 * 3600;
/** Short, because only a new sign-in shows that someone has left a group. */
export const OIDC_SESSION_SECONDS = 12 * 3600;

const openSession = createAuthEndpoint(
  "/open-session",
  { method: "POST", body: z.object({ userId: z.string(), seconds: z.number() }) },
  async (context) => {
    const { internalAdapter } = context.context;
    const user = await internalAdapter.findUserById(context.body.userId);
    if (!user) throw new Error("The user was removed while signing in.");
    const expiresAt = new Date(Date.now() + context.body.seconds * 1000);
    const session = await internalAdapter.createSession(user.id, false, { expiresAt }, true);
    await setSessionCookie(context, { session, user });
  },
);

const plugins = [{ id: "suture", endpoints: { openSession } }];
type Auth = ReturnType<typeof betterAuth<BetterAuthOptions & { plugins: typeof plugins }>>;
const instances = new WeakMap<Runtime, Auth>();

/** None of better-auth's HTTP endpoints is mounted: sign-up and the rest cannot be reached from outside. */
function auth(): Auth {
  const current = runtime();
  const instance: Auth =
    instances.get(current) ??
    betterAuth<BetterAuthOptions & { plugins: typeof plugins }>({
      baseURL: current.config.url,
      secret: Buffer.from(hkdfSync("sha256", current.dataKey, "", "sessions", 32)).toString("hex"),
      database: prismaAdapter(current.db, { provider: current.config.databaseUrl ? "postgresql" : "sqlite" }),
      account: { modelName: "login" },
      session: { expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
      advanced: { cookiePrefix: "suture", useSecureCookies: current.config.url.startsWith("https:") },
      telemetry: { enabled: false },
      logger: { log: (level, message) => log[level](message) },
      plugins,
    });
  instances.set(current, instance);
  return instance;
}

/** These return `Set-Cookie` values. */
export async function startSession(userId: string, seconds = SESSION_SECONDS): Promise<string[]> {
  return (await auth().api.openSession({ body: { userId, seconds }, returnHeaders: true })).headers.getSetCookie();
}

export async function endSession(headers: Headers): Promise<string[]> {
  return (await auth().api.signOut({ headers, returnHeaders: true })).headers.getSetCookie();
}

export async function sessionUserId(headers: Headers): Promise<string | undefined> {
  return (await auth().api.getSession({ headers }))?.user.id;
}
