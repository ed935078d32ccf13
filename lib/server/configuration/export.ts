import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import { accountOf, backendOf, remoteOf, repositoryConfigOf } from "../connections/stored";
import { readSeverityRules } from "../findings/severity-rules";
import { db } from "../runtime";
import { readAllowedProviders } from "../settings/store";
import { settingsOf, stackSettingsSchema } from "../stacks/settings";
import type { Reference } from "./format";
import { escapeBraces, mapStrings } from "./patterns";

/** The file that would make an empty installation like this one. Each secret becomes a reference to a variable. */
export async function exportConfiguration(): Promise<string> {
  const orderBy = { name: "asc" } as const;
  const [accounts, backends, repositories, stacks] = await Promise.all([
    db().account.findMany({ orderBy, include: { stacks: { select: { id: true } } } }),
    db().backend.findMany({ orderBy }),
    db().repository.findMany({ orderBy }),
    db().stack.findMany({ orderBy, where: { kind: "terraform" } }),
  ]);
  const severityRules = await readSeverityRules(db());
  const allowedProviders = await readAllowedProviders();
  const nameOf = (rows: { id: string; name: string }[], id: string | null) => rows.find((row) => row.id === id)?.name;
  const defaults = stackSettingsSchema.parse({});
  const taken = new Set<string>();

  function reference(words: string[]): Reference {
    const base = ["SUTURE", ...words]
      .join("_")
      .replace(/([a-z])([A-Z])/g, "$1_$2")
      .replace(/[\W_]+/g, "_")
      .toUpperCase();
    let env = base;
    for (let copy = 2; taken.has(env); copy++) env = `${base}_${copy}`;
    taken.add(env);
    return { env };
  }

  function references(secrets: object | undefined, words: string[]): object | undefined {
    const entries = Object.entries(secrets ?? {})
      .map(([key, value]) => [
        key,
        value && (typeof value === "string" ? reference([...words, key]) : references(value, [...words, key])),
      ])
      .filter(([, value]) => value);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  const file = {
    version: 1,
    accounts: accounts.map((row) => {
      const { config, secrets } = accountOf(row);
      return {
        name: row.name,
        ...config,
        unmanaged: row.stacks.length > 0 || undefined,
        secrets: references(secrets, ["account", row.name]),
      };
    }),
    backends: backends.map((row) => {
      const { config, secrets } = backendOf(row);
      return { name: row.name, ...config, secrets: references(secrets, ["backend", row.name]) };
    }),
    repositories: repositories.map((row) => {
      const { remote, ...settings } = repositoryConfigOf(row);
      return {
        name: row.name,
        ...remote,
        kind: undefined,
        ...settings,
        secrets: references(remoteOf(row).secrets, ["repository", row.name]),
      };
    }),
    stacks: stacks.map((row) => {
      // `depth` says what `deepScan` does.
      const { providers, deepScan: _deepScan, ...settings } = settingsOf(row);
      const choices = Object.entries(providers).map(([key, { accountId, region }]) => [
        key,
        { account: nameOf(accounts, accountId) ?? null, region },
      ]);
      const entry = {
        name: row.name,
        backend: nameOf(backends, row.backendId),
        state: row.location,
        repository: nameOf(repositories, row.repositoryId),
        root: row.root || undefined,
        workspace:
          row.workspace === "default" && Object(row.location).workspace === "default" ? undefined : row.workspace,
        labels: row.labels ? row.labels.split(" ") : undefined,
        schedule: row.schedule ?? undefined,
        ...Object.fromEntries(
          Object.entries(settings).filter(([key, value]) => !isDeepStrictEqual(value, Reflect.get(defaults, key))),
        ),
        providers: choices.length > 0 ? Object.fromEntries(choices) : undefined,
        variables: row.sealedVariables ? reference(["stack", row.name, "variables"]) : undefined,
      };
      return mapStrings(entry, escapeBraces);
    }),
    severityRules: severityRules.length > 0 ? severityRules : undefined,
    allowedProviders: allowedProviders.length > 0 ? allowedProviders : undefined,
  };
  return stringify(file, { aliasDuplicateObjects: false, lineWidth: 0 });
}
