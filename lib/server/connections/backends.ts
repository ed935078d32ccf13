import { z } from "zod";
import { testBackend as listAndLook } from "../../backends/backend";
import { backendConfigSchema, backendSecretsSchema, describeBackend, type Backend } from "../../backends/config";
import type { ConnectionResult } from "../../backends/contract";
import { UserError } from "../../base/user-error";
import { action, byId, confirmed, id, name, nothing, query } from "../access/operation";
import { requireConfirmation } from "../access/refusal";
import { notFound } from "../access/scope";
import { audit } from "../audit/record";
import { type Backend as BackendRow, toJson } from "../db/client";
import { withUniqueName } from "../db/unique-name";
import { db, seal, transaction } from "../runtime";
import { backendEditWarnings } from "./dependents";
import { refuseOutsideSandbox } from "./sandbox-guard";
import { mergeSecrets, secretNames } from "./secrets";
import { backendOf } from "./stored";
import { TestTooSlow, withinTestLimit } from "./time-limit";

const backendInput = z.object({
  id: id.optional(),
  config: backendConfigSchema,
  secrets: backendSecretsSchema.optional(),
});

export async function requireBackend(id: string): Promise<BackendRow> {
  const row = await db().backend.findUnique({ where: { id } });
  if (!row) throw notFound("backend");
  return row;
}

async function withStoredSecrets({ id, config, secrets }: z.output<typeof backendInput>): Promise<Backend> {
  if (config.type === "s3") refuseOutsideSandbox(config.endpoint, config.dynamodbEndpoint ?? config.endpoint);
  else if (config.type !== "local") refuseOutsideSandbox(undefined);
  return { config, secrets: mergeSecrets(id ? backendOf(await requireBackend(id)).secrets : undefined, secrets) };
}

async function reach(backend: Backend): Promise<ConnectionResult> {
  let hasAnswered = false;
  try {
    return await withinTestLimit("backend", () => listAndLook(backend, () => (hasAnswered = true)));
  } catch (error) {
    if (!(error instanceof TestTooSlow && hasAnswered)) throw error;
    const warning = "There was no time to search all of it for states. A narrower prefix makes that faster.";
    return { message: `Reached ${describeBackend(backend.config)}.`, warnings: [warning] };
  }
}

export const testBackend = action("administer", backendInput, async (_actor, input) =>
  reach(await withStoredSecrets(input)),
);

export const saveBackend = action(
  "administer",
  backendInput.extend({ name, confirmed, verify: z.boolean().default(true) }),
  async (actor, input) => {
    const { id, name, config } = input;
    const backend = await withStoredSecrets(input);
    if (input.verify) await reach(backend);
    if (id) requireConfirmation(input.confirmed, await backendEditWarnings(await requireBackend(id), backend));
    const data = { name, type: config.type, config: toJson(config), sealed: seal(backend.secrets) };
    return withUniqueName("backend", name, async (tx) => {
      const row = await (id ? tx.backend.update({ where: { id }, data }) : tx.backend.create({ data }));
      await audit(tx, actor, id ? "backend.changed" : "backend.added", row, { type: config.type });
      return { id: row.id };
    });
  },
);

export const removeBackend = action("administer", byId, async (actor, { id }) => {
  const row = await requireBackend(id);
  await transaction(async (tx) => {
    const user = await tx.stack.findFirst({ where: { backendId: id } });
    if (user)
      throw new UserError(
        `The stack ${user.name} keeps its state there. Remove the backend's stacks first.`,
        "conflict",
      );
    await tx.backend.delete({ where: { id } });
    await audit(tx, actor, "backend.removed", row);
  });
});

export const backends = query("administer", nothing, async () => {
  const rows = await db().backend.findMany({
    orderBy: { name: "asc" },
    include: { _count: { select: { stacks: true } } },
  });
  return rows.map((row) => {
    const { config, secrets } = backendOf(row);
    return { id: row.id, name: row.name, config, storedSecrets: secretNames(secrets), stacks: row._count.stacks };
  });
});
