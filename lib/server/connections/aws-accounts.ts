import pLimit from "p-limit";
import { z } from "zod";
import { isUserError, UserError } from "../../base/user-error";
import { awsRegionSchema, type AwsAuth } from "../../clouds/aws/account";
import { awsFullScanPolicy } from "../../clouds/aws/full-scan-policy";
import { listOrganizationAccounts } from "../../clouds/aws/organization";
import { partitionOf } from "../../clouds/aws/partition";
import { awsPolicy as policyFor } from "../../clouds/aws/policies";
import { action, id, query } from "../access/operation";
import { fieldError } from "../access/refusal";
import type { Actor } from "../access/roles";
import type { Account as AccountRow } from "../db/client";
import { db } from "../runtime";
import { saveAccount, testAccount } from "./accounts";
import { accountOf, requireAccount } from "./stored";

const MAX_ACCOUNTS = 1000;

interface Member {
  id: string;
  name: string;
}

export const awsPolicy = query(
  "administer",
  z.object({ access: z.enum(["read", "write"]), region: z.string().max(50).optional(), full: z.boolean().optional() }),
  async (_actor, { access, region, full }) => {
    const partition = partitionOf(region ?? "");
    return JSON.stringify(
      full && access === "read" ? awsFullScanPolicy(partition) : policyFor(access, partition),
      null,
      2,
    );
  },
);

/** As pasted from the console or a spreadsheet: an id, perhaps in groups of four, and perhaps a name. */
function parseAccountList(text: string): Member[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const match = /^\s*(\d{4})-?(\d{4})-?(\d{4})(?:[\s,;]+(.*))?$/.exec(line);
    if (!match)
      throw fieldError(
        "list",
        `Line ${index + 1} of the list does not start with a 12-digit account id. Put back any leading zeros.`,
      );
    const id = match.slice(1, 4).join("");
    return [{ id, name: match[4]?.trim() || id }];
  });
}

async function organizationMembers(accountId: string): Promise<Member[]> {
  return listOrganizationAccounts(accountOf(await requireAccount(accountId)));
}

const roleName = z
  .string()
  .trim()
  .regex(/^[\w+=,.@/-]{1,512}$/, "Give the role’s name, not its ARN.");

const templateSchema = z.object({
  organizationAccountId: id.optional(),
  list: z.string().max(200_000).default(""),
  readRole: roleName,
  writeRole: roleName.optional(),
  externalId: z.string().optional(),
  profile: z.string().optional(),
  regions: z.array(awsRegionSchema).min(1, "Name at least one region."),
  endpoint: z.string().optional(),
  fips: z.boolean().optional(),
});

function canBeReached(actor: Actor, row: AccountRow): Promise<boolean> {
  return testAccount(actor, { id: row.id, config: accountOf(row).config }).then(
    () => true,
    (error: unknown) => (isUserError(error) ? false : Promise.reject(error)),
  );
}

/**
 * An account whose role is not there yet is added all the same, and says so. Adding it again gives it the new settings,
 * for as long as its own have never worked.
 */
export const addAwsAccounts = action("administer", templateSchema, async (actor, template) => {
  const { organizationAccountId, list, readRole, writeRole, externalId, profile, ...place } = template;
  const members = organizationAccountId ? await organizationMembers(organizationAccountId) : parseAccountList(list);
  if (members.length === 0 && !organizationAccountId) throw fieldError("list", "Give at least one account id.");
  if (members.length > MAX_ACCOUNTS) throw new UserError(`Add at most ${MAX_ACCOUNTS} accounts at a time.`, "limit");

  const existing = await db().account.findMany();
  const names = new Set(existing.map(({ name }) => name));
  const unique = [...new Map(members.map((member) => [member.id, member])).values()];
  return pLimit(8).map(unique, async ({ id: cloudId, name: wanted }) => {
    const role = (name: string): AwsAuth => ({
      method: "role",
      roleArn: `arn:${partitionOf(place.regions[0]!)}:iam::${cloudId}:role/${name}`,
      externalId,
      profile,
    });
    const present = existing.find(
      (row) => row.cloudId === cloudId || JSON.stringify(row.config).includes(`:iam::${cloudId}:`),
    );
    if (present && (present.cloudId || (await canBeReached(actor, present))))
      return { cloudId, name: present.name, outcome: "present" as const, problem: undefined };

    const name = present?.name ?? (names.has(wanted) ? `${wanted} (${cloudId})` : wanted);
    names.add(name);
    const account = {
      id: present?.id,
      name,
      config: { cloud: "aws" as const, ...place, read: role(readRole), write: writeRole ? role(writeRole) : undefined },
    };
    try {
      await saveAccount(actor, account);
      return { cloudId, name, outcome: present ? ("corrected" as const) : ("added" as const), problem: undefined };
    } catch (error) {
      if (!isUserError(error)) throw error;
      await saveAccount(actor, { ...account, verify: false });
      return { cloudId, name, outcome: "unreachable" as const, problem: error.message };
    }
  });
});
