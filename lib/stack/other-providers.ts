/**
 * Providers that Suture has no account for, on the command line. The user's variables and home folder go to one only
 * when every setting in its block is known not to choose where they are sent.
 */
import { devNull, homedir } from "node:os";
import { type Environment, variablesMatching } from "../base/environment";
import { isObject, type Json, type JsonObject } from "../base/json";
import { isCloudVariable } from "../clouds";
import { isPlaceSetting } from "../clouds/other/account";
import type { DeclaredProvider } from "../code/hcl/types";
import { providerName } from "../terraform/provider-source";
import type { Refusal } from "./connections";
import { type OtherProvider, otherProvider } from "./other-provider-table";

export const RUNS_PROGRAM =
  /(^|_)(exec|executable|command|cmd|program|script|interpreter|helper|plugins?|process)(_|$)/;
/** A file could be a kubeconfig, which runs programs, or hold any of the user's secrets. */
const NAMES_FILE = /(^|_)(?<!(base|test)_)(paths?|files?|filename|dir|cache|kubeconfig)$|^ssl(root)?cert$|^clientcert$/;
/** These sign in as the user's identity in a cloud, which needs no variable on a machine that has a role. */
const USES_CLOUD_IDENTITY = /^auth_login(_(aws|azure|gcp|oci|kerberos))?$|^(aws|azure|gcp)_|^use_msi$/;
const SECRET = /secret|password|token|key|auth|header|credential/i;
/** A name, port or address with no user, path or query, which is where an address holds a secret. */
const BARE_PLACE = /^(https?:\/\/)?[\w.:[\]-]+\/?$/;

export const NO_HOME = { HOME: devNull, PATH: devNull };
export const NO_AWS_IDENTITY = {
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_EC2_METADATA_DISABLED: "true",
};

interface Request {
  source: string;
  version: string;
  block?: DeclaredProvider;
  env: Environment;
}

export interface OtherConfiguration {
  settings: JsonObject;
  secretSettings: JsonObject;
  env: Environment;
}

/** What was left out of a block or noticed in it, by the settings' names. */
interface Review {
  unknown: string[];
  /** Never passed. */
  forbidden: string[];
  /** Passed, but they may choose where requests go. */
  redirecting: string[];
}

export function configureOtherProvider({ source, version, block, env }: Request): OtherConfiguration | Refusal {
  const rules = otherProvider(providerName(source));
  const own = Object.fromEntries(
    Object.entries(variablesMatching(rules.variables, env)).filter(([name]) => !isCloudVariable(name)),
  );
  const review: Review = { unknown: [], forbidden: [], redirecting: [] };
  const declared = block ? reviewSettings(block, rules, own, review) : {};
  const { unknown, forbidden, redirecting } = review;

  const advice = "Use a deep scan, in which Terraform reads it.";
  if (unknown.length > 0)
    return { reason: `The block of ${source} sets ${unknown.join(", ")}, which could not be evaluated. ${advice}` };
  const hasUserAccess = redirecting.length === 0;
  // Without what was left out, only the user's own variables can say how to sign in.
  if (forbidden.length > 0 && !(hasUserAccess && Object.keys(own).length > 0)) {
    const why = "Suture lets no repository choose a program, a file or a cloud identity for a provider";
    return { reason: `The block of ${source} sets ${forbidden.join(", ")}, and ${why}. ${advice}` };
  }

  // Without these the provider would use its default host or port, which nobody meant.
  const places = Object.entries(hasUserAccess ? {} : own).filter(([name]) => {
    const setting = rules.settingOf(name);
    return isPlaceSetting(setting) && !Object.hasOwn(declared, setting);
  });
  const [withheld] = places.find(([, value]) => !BARE_PLACE.test(value!)) ?? [];
  if (withheld) {
    const why = `so it is not given ${withheld}, which may hold a secret. Without that it would connect elsewhere`;
    return { reason: `The block of ${source} sets ${redirecting.join(", ")}, ${why}. ${advice}` };
  }

  const forced = rules.forced?.(version, declared);
  const entries = Object.entries({ ...declared, ...forced });
  const isSecret = ([name, value]: [string, Json]) =>
    block?.get([name]).sensitive || [name, ...namesIn(value)].some((one) => SECRET.test(one));
  return {
    settings: Object.fromEntries(entries.filter((entry) => !isSecret(entry))),
    secretSettings: Object.fromEntries(entries.filter(isSecret)),
    env: {
      ...NO_AWS_IDENTITY,
      // Providers find tokens in the home folder and through programs such as `az` and `gh`.
      ...(hasUserAccess ? { ...variablesMatching(/^(HOME|PATH)$/, env), ...own } : NO_HOME),
      ...Object.fromEntries(places),
    },
  };
}

function reviewSettings(block: DeclaredProvider, rules: OtherProvider, own: Environment, review: Review): JsonObject {
  const settings: JsonObject = {};
  const { keys, complete } = block.keys([]);
  if (!complete) review.unknown.push("arguments");
  for (const name of keys.map(String)) {
    const found = block.get([name]);
    if (found.status === "unset" || rules.ignored?.includes(name)) continue;
    const value = found.status === "known" ? found.value : undefined;
    const usersValue = own[rules.variableOf(name)];
    const isHarmless = rules.harmless.includes(name);
    // The user's variable stands in for a setting that says the same, and for a harmless one that is unknown.
    if (usersValue && (value === undefined ? isHarmless : isSameChoice(value, usersValue))) continue;

    const names = [name, ...namesIn(value)];
    if (names.some((one) => RUNS_PROGRAM.test(one))) review.forbidden.push(name);
    else if (
      !isHarmless &&
      value !== false &&
      names.some((one) => NAMES_FILE.test(one) || USES_CLOUD_IDENTITY.test(one))
    ) {
      // The user's variables may name another cluster or identity than this does, so they do not stand in for it.
      review.forbidden.push(name);
      review.redirecting.push(name);
    } else if (value === undefined) review.unknown.push(name);
    else {
      settings[name] = value;
      if (!isHarmless && value !== false) review.redirecting.push(name);
    }
  }
  return settings;
}

/** A shell expands the `~` that a block leaves to the provider. */
function isSameChoice(value: Json, usersValue: string): boolean {
  if (typeof value === "object") return false;
  const spell = (text: string) => text.replace(/^~(?=\/)/, homedir()).replace(/\/+$/, "");
  return spell(String(value)) === spell(usersValue);
}

function namesIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(namesIn);
  if (!isObject(value)) return [];
  return Object.keys(value).flatMap((name) => (value[name] === null ? [] : [name, ...namesIn(value[name])]));
}
