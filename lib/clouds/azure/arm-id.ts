/** Resource Manager's ids. Azure ignores their case, and spells the same one in several ways. */
import { path } from "../rest";

/** Undefined for what lies above subscriptions, for a directory's objects and for addresses. */
export function subscriptionOf(id: string): string | undefined {
  return /^\/subscriptions\/([^/|]+)/i.exec(id)?.[1]!.toLowerCase();
}

/** In lower case, as is the one below. */
export function groupIdOf(id: string): string | undefined {
  return /^\/subscriptions\/[^/]+\/resourcegroups\/[^/|]+/i.exec(id)?.[0].toLowerCase();
}

/** The resource directly in a group that holds this one, or is this one: a subnet's network. */
export function topResourceIdOf(id: string): string | undefined {
  return /^\/subscriptions\/[^/]+\/resourcegroups\/[^/]+\/providers(\/[^/|]+){3}/i.exec(id)?.[0].toLowerCase();
}

/** An id may come from a state, so each of its steps is escaped. */
export function pathOf(id: string, apiVersion: string): string {
  const steps = id.replace(/^\//, "").split("/");
  return `${steps.map((step) => path`${step}`).join("/")}?api-version=${apiVersion}`;
}
