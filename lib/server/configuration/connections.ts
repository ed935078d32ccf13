/** Reads the accounts, backends and repositories of a configuration file. Nothing is written here. */
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { backendConfigSchema, backendSecretsSchema, type Backend } from "../../backends/config";
import { accountConfigSchema, accountSecretsSchema, type Account, cloudModule } from "../../clouds";
import { remoteConfigSchema, remoteSecretsSchema, type RemoteSecrets } from "../../git/remote";
import { repositoryConfigSchema, type RepositoryConfig } from "../connections/stored";
import { unseal } from "../runtime";
import type { YamlFile, YamlPath } from "./document";
import { referenceSchema, type ConfigurationFile, type Reference } from "./format";

/** Gives a secret's text, or undefined where there is no such variable or file. */
export type SecretReader = (reference: Reference) => string | undefined;

export interface Reading {
  file: YamlFile;
  readSecret: SecretReader;
}

export interface Row {
  id: string;
  name: string;
  config: unknown;
  sealed: string | null;
}

export type Wanted<T> = T & { id: string; name: string; row?: Row };

export interface Connections {
  accounts: Wanted<Account & { unmanaged?: boolean }>[];
  backends: Wanted<Backend>[];
  repositories: Wanted<{ config: RepositoryConfig; secrets: RemoteSecrets }>[];
}

export type StoredConnections = Record<keyof Connections, Row[]>;

export function readConnections(reading: Reading, entries: ConfigurationFile, stored: StoredConnections): Connections {
  const { file } = reading;
  const identify = <Secrets extends z.ZodType>(section: keyof Connections, index: number, secretsSchema: Secrets) => {
    const { name, secrets = {} } = entries[section][index]!;
    if (entries[section].findIndex((other) => other.name === name) < index) {
      throw file.error([section, index, "name"], `${name} is listed twice. Rename one.`);
    }
    const row = stored[section].find((other) => other.name === name);
    const path = [section, index, "secrets"];
    const resolved = resolveSecrets(reading, secrets, unseal(row?.sealed), path);
    return { id: row?.id ?? randomUUID(), name, row, secrets: file.parse(secretsSchema, resolved, path) };
  };

  return {
    accounts: entries.accounts.map(({ name: _name, secrets: _secrets, unmanaged, ...given }, index) => {
      const config = file.parse(accountConfigSchema, given, ["accounts", index]);
      const { whyUnlisted } = cloudModule(config.cloud);
      if (unmanaged && whyUnlisted) throw file.error(["accounts", index, "unmanaged"], whyUnlisted);
      return { config, unmanaged, ...identify("accounts", index, accountSecretsSchema) };
    }),
    backends: entries.backends.map(({ name: _name, secrets: _secrets, ...config }, index) => ({
      config: file.parse(backendConfigSchema, config, ["backends", index]),
      ...identify("backends", index, backendSecretsSchema),
    })),
    repositories: entries.repositories.map((entry, index) => {
      const { name: _name, secrets: _secrets, branch = "main", forge, reviews, ...place } = entry;
      const kind = place.url === undefined ? "local" : /^https?:/.test(place.url) ? "https" : "ssh";
      const remote = file.parse(remoteConfigSchema, { kind, ...place }, ["repositories", index]);
      return {
        config: file.parse(repositoryConfigSchema, { remote, branch, forge, reviews }, ["repositories", index]),
        ...identify("repositories", index, remoteSecretsSchema),
      };
    }),
  };
}

/** A reference that leads nowhere keeps what is stored, so that a file can be imported again without its secrets. */
export function resolveSecrets(reading: Reading, references: object, stored: unknown, path: YamlPath): unknown {
  const { data: reference } = referenceSchema.safeParse(references);
  if (!reference) {
    const inner = ([key, value]: [string, object]) => [
      key,
      resolveSecrets(reading, value, Object(stored)[key], [...path, key]),
    ];
    return Object.fromEntries(Object.entries(references).map(inner));
  }
  const secret = reading.readSecret(reference) || stored;
  if (typeof secret === "string") return secret;
  const problem =
    "env" in reference
      ? `Set the environment variable ${reference.env}.`
      : `The file ${reference.file} is absent or empty.`;
  throw reading.file.error(path, problem);
}
