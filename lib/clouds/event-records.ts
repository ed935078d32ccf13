/** What every cloud's audit records are read with. A record is the caller's text, so nothing in it is trusted. */
import { isObject, type Json, type JsonObject } from "../base/json";
import { stripBom } from "../base/text";
import { text } from "../drift/attributes";
import type { EventActor, Parsed } from "./events";

/** Added to the user agent of the providers that Suture runs. Its AWS clients send the same. */
export const OWN_AGENT = "app/suture";
const TERRAFORM_AGENT = /Terraform|OpenTofu|terraform-provider-/;

const LONGEST_LABEL = 256;
const LONGEST_CANDIDATE = 2048;
const MOST_CANDIDATES = 5000;

export const NOTHING: Parsed = { events: [] };
export const malformed = (why: string): Parsed => ({ events: [], malformed: why });

export function together(parts: Parsed[]): Parsed {
  const why = parts.find((part) => part.malformed)?.malformed;
  return { events: parts.flatMap((part) => part.events), ...(why && { malformed: why }) };
}

export function objectIn(body: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(stripBom(body));
    return isObject(value) ? value : undefined;
  } catch {
    // The parser's message would quote the body.
    return undefined;
  }
}

/** Fit to be stored and shown: one short line. */
export function label(value: Json | undefined): string {
  return text(value)
    .slice(0, LONGEST_LABEL)
    .replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, "")
    .trim();
}

/** A time in the future is taken as now, so that it cannot outrank every later event. */
export function timeOf(value: Json | undefined): string | undefined {
  const ms = typeof value === "number" ? value * 1000 : Date.parse(text(value));
  return ms > 0 ? new Date(Math.min(ms, Date.now())).toISOString() : undefined;
}

/** The strings at any depth, the shallowest first. */
export function wordsIn(...roots: (Json | undefined)[]): string[] {
  const words = new Set<string>();
  const waiting = [...roots];
  for (const value of waiting) {
    if (typeof value === "object" && value) for (const child of Object.values(value)) waiting.push(child);
    else if (typeof value === "string" && value && value.length <= LONGEST_CANDIDATE) words.add(value);
    if (words.size === MOST_CANDIDATES) break;
  }
  return [...words];
}

/** What a user agent tells in any cloud. */
export function meansByAgent(agent: string, cli: RegExp): Pick<EventActor, "via" | "tool"> {
  if (/(^|\bapp\/)suture(?![\w-])/.test(agent)) return { via: "suture" };
  // These run Terraform's providers, but take none of its locks.
  const bridge = /pulumi|crossplane/i.exec(agent)?.[0];
  if (bridge) return { via: "tool", tool: bridge };
  if (TERRAFORM_AGENT.test(agent)) return { via: "terraform" };
  if (cli.test(agent)) return { via: "cli" };
  if (/^\[?Mozilla\//.test(agent)) return { via: "console" };
  const tool = /^\[?([A-Za-z][\w.-]{0,59})/.exec(agent)?.[1];
  return { via: "tool", ...(tool && { tool }) };
}
