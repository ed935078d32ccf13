import { isUserError, UserError } from "../base/user-error";
import type { BranchTarget } from "./branch";
import type { ForgeAccess, ForgeClient } from "./forge/types";

export interface Proposal {
  branch: string;
  title: string;
  /** Plain text. */
  body: string;
}

/** Loads only the library of that forge. */
export async function openForge(access: ForgeAccess): Promise<ForgeClient> {
  return access.forge.kind === "github"
    ? (await import("./forge/github")).githubClient(access)
    : (await import("./forge/gitlab")).gitlabClient(access);
}

/** Opens a GitHub pull request or a GitLab merge request, or finds the one that the branch has. Resolves to its page. */
export async function openChangeRequest(
  { forge, token, base }: NonNullable<BranchTarget["changeRequest"]>,
  { branch, title, body }: Proposal,
): Promise<string> {
  // Indented as code, so that a cloud's values cannot mention people or run GitLab's quick actions.
  const text = body.replace(/^(?=.)/gm, "    ");
  const client = await openForge({ forge, token });
  try {
    return (await client.findRequest(branch)) ?? (await client.addRequest({ branch, base, title, body: text }));
  } catch (cause) {
    if (!isUserError(cause)) throw cause;
    const name = forge.kind === "github" ? "pull request" : "merge request";
    throw new UserError(`The ${name} was not opened. ${cause.message}`, "unavailable", { cause });
  }
}
