import { z } from "zod";
import { type Grant, grantSchema } from "../access/roles";
import type { Prisma } from "../db/client";
import { PASSWORD_LOGIN } from "./sign-in";

export const personSchema = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  grants: z.array(grantSchema),
  followsGroups: z.boolean().describe("They have no password, so single sign-on sets their roles at each sign-in."),
  createdAt: z.date(),
});

export const WITH_LOGINS = { include: { logins: { select: { providerId: true } } } } as const;

export function personOf(user: Prisma.UserGetPayload<typeof WITH_LOGINS>): z.output<typeof personSchema> {
  const { id, name, email, createdAt, logins } = user;
  const followsGroups = !logins.some(({ providerId }) => providerId === PASSWORD_LOGIN);
  return { id, name, email, grants: user.grants as Grant[], followsGroups, createdAt };
}
