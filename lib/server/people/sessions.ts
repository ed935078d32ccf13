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
const OIDC_SESSION_SECONDS = 12 * 3600;

const openSession = createAuthEndpoint(
  "/open-session",
  { method: "POST", body: z.object({ userId: z.string(), bySignOn: z.boolean() }) },
  async (context) => {
    const { internalAdapter } = context.context;
    const user = await internalAdapter.findUserById(context.body.userId);
    if (!user) throw new Error("The user was removed while signing in.");
    const { bySignOn } = context.body;
    const expiresAt = new Date(Date.now() + (bySignOn ? OIDC_SESSION_SECONDS : SESSION_SECONDS) * 1000);
    const session = await internalAdapter.createSession(user.id, false, { expiresAt, bySignOn }, true);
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
      session: {
        expiresIn: SESSION_SECONDS,
        disableSessionRefresh: true,
        additionalFields: { bySignOn: { type: "boolean", input: false } },
      },
      advanced: { cookiePrefix: "suture", useSecureCookies: current.config.url.startsWith("https:") },
      telemetry: { enabled: false },
      logger: { log: (level, message) => log[level](message) },
      plugins,
    });
  instances.set(current, instance);
  return instance;
}

/** These return `Set-Cookie` values. */
export async function startSession(userId: string, { bySignOn = false } = {}): Promise<string[]> {
  return (await auth().api.openSession({ body: { userId, bySignOn }, returnHeaders: true })).headers.getSetCookie();
}

export async function endSession(headers: Headers): Promise<string[]> {
  return (await auth().api.signOut({ headers, returnHeaders: true })).headers.getSetCookie();
}

export async function sessionUserId(headers: Headers): Promise<string | undefined> {
  return (await auth().api.getSession({ headers }))?.user.id;
}
