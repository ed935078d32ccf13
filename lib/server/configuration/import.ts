import { isDeepStrictEqual } from "node:util";
import type { SeverityRule } from "../../report/severity";
import type { Actor } from "../access/roles";
import { audit } from "../audit/record";
import { backendEditWarnings, repositoryEditWarnings } from "../connections/dependents";
import { restoreChoices } from "../connections/removed-accounts";
import { accountOf, backendOf, remoteOf, repositoryConfigOf } from "../connections/stored";
import { toJson, type Tx } from "../db/client";
import { isSameTarget, putSeverityRule, readSeverityRules } from "../findings/severity-rules";
import { followSettings, reviewAgainAfterEdit } from "../reviews/queue";
import { db, seal, transaction, unseal } from "../runtime";
import { addScan } from "../scans/enqueue";
import { nextRun } from "../schedule/cron";
import { readAllowedProviders, SETTINGS, writeSetting } from "../settings/store";
import { settingsOf } from "../stacks/settings";
import { readConnections, type Connections, type SecretReader, type Wanted } from "./connections";
import { YamlFile } from "./document";
import { fileSchema } from "./format";
import { settleOtherAccounts } from "./other-accounts";
import { readStacks, type WantedStack } from "./stacks";

export interface ImportChange {
  kind: "account" | "backend" | "repository" | "stack" | "severity-rule" | "provider";
  name: string;
  outcome: "added" | "changed" | "unchanged";
  /** The names of what changed, never the values. */
  fields: string[];
  /** What the change does to stacks that are registered. */
  warnings?: string[];
}

interface Step {
  change: ImportChange;
  write(tx: Tx): Promise<{ id?: string; name: string }>;
}

/**
 * Makes what the file lists be as it says, all or none, and removes nothing. It reads this machine's files and
 * environment, so it belongs to the command line and is not an operation of the API.
 */
export async function importConfiguration(
  actor: Actor,
  { name, text, readSecret, dryRun }: { name: string; text: string; readSecret: SecretReader; dryRun?: boolean },
): Promise<ImportChange[]> {
  const file = new YamlFile(name, text);
  const entries = file.parse(fileSchema, file.data, []);
  const [accounts, backends, repositories, stacks] = await Promise.all([
    db().account.findMany(),
    db().backend.findMany(),
    db().repository.findMany(),
    db().stack.findMany(),
  ]);
  const severityRules = await readSeverityRules(db());
  const reading = { file, readSecret };
  const listed = readConnections(reading, entries, { accounts, backends, repositories });
  await settleOtherAccounts(file, listed.accounts, entries.allowedProviders);
  const known: Connections = {
    accounts: [...listed.accounts, ...accounts.map((row) => ({ ...row, ...accountOf(row) }))],
    backends: [...listed.backends, ...backends.map((row) => ({ ...row, ...backendOf(row) }))],
    repositories: [
      ...listed.repositories,
      ...repositories.map((row) => ({ ...row, config: repositoryConfigOf(row), secrets: remoteOf(row).secrets ?? {} })),
    ],
  };
  const watched = new Set(stacks.map(({ subject }) => subject));

  const steps: Step[] = [
    ...listed.accounts.map((account) =>
      connectionStep("account", account, async (tx, { id }, shared) => {
        const data = { ...shared, cloud: account.config.cloud, cloudId: null };
        const row = await tx.account.upsert({ where: { id }, create: { id, ...data }, update: data });
        await restoreChoices(tx, actor, row);
        return row;
      }),
    ),
    ...listed.backends.map((backend) =>
      connectionStep("backend", backend, (tx, { id }, shared) => {
        const data = { ...shared, type: backend.config.type };
        return tx.backend.upsert({ where: { id }, create: { id, ...data }, update: data });
      }),
    ),
    ...listed.repositories.map((repository) =>
      connectionStep("repository", repository, async (tx, { id }, data) => {
        const row = await tx.repository.upsert({ where: { id }, create: { id, ...data }, update: data });
        await followSettings(tx, id, repository.config);
        return row;
      }),
    ),
    ...(await readStacks(reading, entries.stacks, known, stacks)).map((stack) => stackStep(actor, stack)),
    ...listed.accounts
      .filter(({ id, unmanaged }) => unmanaged && !watched.has(`inventory:${id}`))
      .map((account) => inventoryStep(actor, account)),
    ...entries.severityRules.map((rule) => severityStep(actor, rule, severityRules)),
    ...(await providerSteps(file, entries.allowedProviders)),
  ];

  const warn = (kind: ImportChange["kind"], name: string, warnings: string[]): void => {
    const { change } = steps.find((step) => step.change.kind === kind && step.change.name === name)!;
    if (warnings.length > 0) change.warnings = warnings;
  };
  for (const { row, name, ...backend } of listed.backends)
    if (row) warn("backend", name, await backendEditWarnings(row, backend));
  for (const { row, name, config } of listed.repositories)
    if (row) warn("repository", name, await repositoryEditWarnings(row, config));

  if (!dryRun) {
    await transaction(async (tx) => {
      for (const { change, write } of steps.filter((step) => step.change.outcome !== "unchanged")) {
        await audit(tx, actor, `${change.kind}.${change.outcome}`, await write(tx), {
          file: name,
          fields: change.fields,
        });
      }
    });
  }
  return steps.map(({ change }) => change);
}

function compare(kind: ImportChange["kind"], name: string, before: object | undefined, after: object): ImportChange {
  if (!before) return { kind, name, outcome: "added", fields: [] };
  // As stored, where an undefined field and an empty group of secrets do not exist.
  const plain = (object: object) =>
    JSON.parse(JSON.stringify(object), (key, value) => (key && isDeepStrictEqual(value, {}) ? undefined : value));
  const [old, wanted] = [plain(before), plain(after)];
  const fields = Object.keys({ ...old, ...wanted }).filter((key) => !isDeepStrictEqual(old[key], wanted[key]));
  return { kind, name, outcome: fields.length > 0 ? "changed" : "unchanged", fields };
}

function connectionStep(
  kind: ImportChange["kind"],
  { id, name, row, config, secrets }: Wanted<{ config: object; secrets?: object }>,
  write: (
    tx: Tx,
    key: { id: string },
    data: { name: string; config: ReturnType<typeof toJson>; sealed: string },
  ) => ReturnType<Step["write"]>,
): Step {
  return {
    change: compare(kind, name, row && { ...(row.config as object), secrets: unseal(row.sealed) }, {
      ...config,
      secrets,
    }),
    write: (tx) => write(tx, { id }, { name, config: toJson(config), sealed: seal(secrets) }),
  };
}

function stackStep(actor: Actor, { row, settings, location, variables, ...own }: WantedStack): Step {
  const before = row && {
    ...Object.fromEntries(Object.keys(own).map((key) => [key, Reflect.get(row, key)])),
    ...settingsOf(row),
    location: row.location,
    variables: unseal(row.sealedVariables),
  };
  const data = {
    ...own,
    location: toJson(location),
    settings: toJson(settings),
    sealedVariables: variables ? seal(variables) : null,
  };
  return {
    change: compare("stack", own.name, before, { ...own, ...settings, location, variables }),
    async write(tx) {
      const saved = await (row ? tx.stack.update({ where: { id: row.id }, data }) : tx.stack.create({ data }));
      const { id } = saved;
      if (row) await reviewAgainAfterEdit(tx, row, saved);
      else await addScan(tx, id, { trigger: "onboarding", requestedBy: actor.name });
      return tx.stack.update({ where: { id }, data: { nextScanAt: own.schedule ? nextRun(own.schedule, id) : null } });
    },
  };
}

function inventoryStep(actor: Actor, account: { id: string; name: string }): Step {
  const name = `unmanaged/${account.name}`;
  return {
    change: { kind: "stack", name, outcome: "added", fields: [] },
    async write(tx) {
      const data = {
        subject: `inventory:${account.id}`,
        name,
        kind: "inventory",
        accountId: account.id,
        settings: { depth: "full" },
      };
      const row = await tx.stack.create({ data });
      await addScan(tx, row.id, { trigger: "onboarding", requestedBy: actor.name });
      return row;
    },
  };
}

/** Like the rest of an import, it adds and never removes. */
async function providerSteps(file: YamlFile, wanted: string[]): Promise<Step[]> {
  const stored = await readAllowedProviders();
  const allowed = file.parse(
    SETTINGS.providers.shape.allowed,
    [...new Set([...stored, ...wanted])],
    ["allowedProviders"],
  );
  return [...new Set(wanted)].map((name) => ({
    change: compare("provider", name, stored.includes(name) ? {} : undefined, {}),
    async write(tx) {
      await writeSetting(tx, "providers", { allowed });
      return { name };
    },
  }));
}

function severityStep(actor: Actor, rule: SeverityRule, stored: SeverityRule[]): Step {
  const name = `${rule.type} ${rule.field}`;
  const before = stored.find((other) => isSameTarget(rule, other));
  return {
    change: compare("severity-rule", name, before, rule),
    async write(tx) {
      await putSeverityRule(tx, actor.name, rule);
      return { name };
    },
  };
}
