import { jsonIfAny, request } from "../base/http";
import { isUserError, UserError } from "../base/user-error";
import type { BranchTarget } from "./branch";
import type { Forge } from "./web-url";

export interface Proposal {
  branch: string;
  title: string;
  /** Plain text. */
  body: string;
}

/** Opens a GitHub pull request or a GitLab merge request, or finds the one that the branch has. Resolves to its page. */
export async function openChangeRequest(
  { forge, token, base }: NonNullable<BranchTarget["changeRequest"]>,
  { branch, title, body }: Proposal,
): Promise<string> {
  // Indented as code, so that a cloud's values cannot mention people or run GitLab's quick actions.
  const text = body.replace(/^(?=.)/gm, "    ");
  const { url, filter, fields } =
    forge.kind === "github"
      ? {
          url: `${githubApi(forge)}/repos/${forge.project}/pulls`,
          filter: new URLSearchParams({ head: `${forge.project.split("/")[0]}:${branch}`, state: "all" }),
          fields: { title, head: branch, base, body: text },
        }
      : {
          url: `${forge.origin}/api/v4/projects/${encodeURIComponent(forge.project)}/merge_requests`,
          filter: new URLSearchParams({ source_branch: branch }),
          fields: { title, source_branch: branch, target_branch: base, description: text, remove_source_branch: true },
        };
  type Page = { html_url?: string; web_url?: string };
  const [existing] = await call<Page[]>(forge, token, `${url}?${filter}`);
  const { html_url, web_url } = existing ?? (await call<Page>(forge, token, url, fields));
  const page = html_url ?? web_url ?? "";
  if (/^https?:\/\//.test(page)) return page;
  throw new UserError(`${forge.origin} did not say where the request is. Look for it there.`, "unavailable");
}

export function githubApi({ origin }: Forge): string {
  const isHosted = /^https:\/\/(github\.com|[\w-]+\.ghe\.com)$/i.test(origin);
  return isHosted ? origin.replace("//", "//api.") : `${origin}/api/v3`;
}

async function call<T>(forge: Forge, token: string, url: string, fields?: object): Promise<T> {
  const name = forge.kind === "github" ? "pull request" : "merge request";
  const response = await request(url, {
    method: fields ? "POST" : "GET",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: fields && JSON.stringify(fields),
    timeoutMs: 30_000,
  }).catch((cause: unknown) => {
    throw isUserError(cause)
      ? new UserError(`The ${name} was not opened. ${cause.message}`, "unavailable", { cause })
      : cause;
  });
  const reply = jsonIfAny<T>(response);
  if (response.status < 300 && reply) return reply;
  const why = `answered ${response.status}. Check that the token may open one`;
  throw new UserError(`The ${name} was not opened: ${forge.origin} ${why}.`, "unavailable");
}
