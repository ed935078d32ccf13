/** Google spells one resource in many ways: as a self link, a full name or a path, with its project's id or number. */
import type { Json } from "../../base/json";
import { lastSegment, text, type Attributes } from "../../drift/attributes";
import type { AccountRegion } from "../kind";

/** What holds resources and is not a project. Each stands as their account, though none can be connected. */
export const CONTAINER = /^(organizations\/\d+|folders\/\d+|billingAccounts\/[\dA-F-]{20})(?=\/|$)/;
export const IAM_TYPE = /_iam_(member|binding|policy|audit_config)$/;

const CONTAINER_ARGUMENTS = {
  folders: ["folder", "folder_id"],
  organizations: ["org_id", "organization"],
  billingAccounts: ["billing_account", "billing_account_id"],
};
/** After a host with its API and version, or a version alone. */
const PATH =
  /^(?:(?:https?:)?\/\/[^/]+\/(?:\w+\/){0,2}?|v\d\/)?((?:projects|folders|organizations|billingAccounts)\/.+)$/s;
const REGION = /^([a-z]+(?:-[a-z]+)+\d+)(?:-[a-z]+\d?[a-z]?)?$/;

/** From its project, folder or organisation on. Empty for a name that begins with none. */
export function pathIn(name: Json | undefined): string {
  return PATH.exec(text(name))?.[1] ?? "";
}

export function pathsOf({ id, self_link, name }: Attributes): string[] {
  return [...new Set([id, self_link, name].map(pathIn).filter(Boolean))];
}

/** Some services take `zones` or `regions` and `locations` for each other. */
export function withLocations(path: string): string {
  return path.replace(/^(\w+\/[^/]+\/)(zones|regions)\//, "$1locations/");
}

/** "" unless the location is a region or one of its zones. */
export function regionOf(location: Json | undefined): string {
  return REGION.exec(lastSegment(location).toLowerCase())?.[1] ?? "";
}

export function locationIn(path: string): string | undefined {
  return /^\w+\/[^/]+\/locations\/([^/]+)/.exec(withLocations(path))?.[1];
}

export function accountRegion(type: string, attributes: Attributes): AccountRegion {
  const paths = [...pathsOf(attributes), pathIn(attributes.parent), pathIn(attributes.network)];
  const { location, region, zone } = attributes;
  const place = paths.map(locationIn).find(Boolean) ?? (location || region || zone);
  return { account: accountOf(type, attributes, paths), region: regionOf(place) };
}

function accountOf(type: string, attributes: Attributes, paths: string[]): string | undefined {
  // An Apigee organisation has the name of its project.
  const holder = type.startsWith("google_apigee_") ? /^organizations\/([^/]+)/ : /^projects\/([^/]+)/;
  const own = lastSegment(type === "google_project" ? attributes.project_id : attributes.project);
  const projects = [own, ...paths.map((path) => holder.exec(path)?.[1] ?? "")].filter(Boolean);
  // A project's number is not the id by which accounts are known.
  if (projects.length > 0) return projects.find((project) => /^[a-z]/.test(project));
  const named = Object.entries(CONTAINER_ARGUMENTS).flatMap(([collection, names]) =>
    names.map((name) => `${collection}/${lastSegment(attributes[name])}`),
  );
  return [...paths, ...named].map((path) => CONTAINER.exec(path)?.[0]).find(Boolean);
}
