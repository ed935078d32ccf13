import { jsonIfAny, request } from "../base/http";
import { UserError } from "../base/user-error";
import { type Forge, githubApi } from "../git/web-url";
import { matches } from "./symbolic";

export interface ForgeAccess {
  kind: Forge["kind"];
  /** `https://api.github.com`, `https://gitlab.com/api/v4`. */
  api: string;
  project: string;
  token: string;
}

/** Each answers whether a review is required, and rejects with a `UserError` when the forge does not say. */
export interface Protections {
  branch(name: string): Promise<boolean>;
  environment(name: string): Promise<boolean>;
}

export function forgeAccess(forge: Forge, token: string): ForgeAccess {
  const { kind, origin, project } = forge;
  return { kind, project, token, api: kind === "github" ? githubApi(forge) : `${origin}/api/v4` };
}

interface GitLabRule {
  approvals_required: number;
  applies_to_all_protected_branches?: boolean;
  protected_branches?: { name: string }[];
}

export function protectionsOf({ kind, api, project, token }: ForgeAccess): Protections {
  const base = kind === "github" ? `${api}/repos/${project}` : `${api}/projects/${encodeURIComponent(project)}`;
  const encode = encodeURIComponent;

  async function ask<T>(path: string): Promise<{ status: number; body?: T }> {
    const reply = await request(base + path, { headers: { authorization: `Bearer ${token}` }, timeoutMs: 15_000 });
    return { status: reply.status, body: jsonIfAny<T>(reply) };
  }

  async function get<T>(path: string): Promise<T> {
    const { status, body } = await ask<T>(path);
    if (status === 200 && body) return body;
    throw new UserError(
      `${new URL(api).host} answered ${status}; check that the token may read the repository's settings`,
      "forbidden",
    );
  }

  /** Both forges also answer 404 to a token that may not look, so a 404 counts once the parent can be read. */
  async function find<T>(path: string, parent: string): Promise<T | undefined> {
    const { status, body } = await ask<T>(path);
    if (status === 200 && body) return body;
    await get(status === 404 ? parent : path);
    return undefined;
  }

  if (kind === "github") {
    type Reviews = {
      required_approving_review_count?: number;
      require_code_owner_review?: boolean;
      require_code_owner_reviews?: boolean;
    };
    const requires = (it: Reviews = {}) =>
      Boolean(it.required_approving_review_count || it.require_code_owner_review || it.require_code_owner_reviews);
    return {
      async branch(name) {
        const rules = await ask<{ type: string; parameters?: Reviews }[]>(
          `/rules/branches/${encode(name)}?per_page=100`,
        );
        if (
          Array.isArray(rules.body) &&
          rules.body.some(({ type, parameters }) => type === "pull_request" && requires(parameters))
        )
          return true;
        if (!(await get<{ protected: boolean }>(`/branches/${encode(name)}`)).protected) return false;
        const path = `/branches/${encode(name)}/protection`;
        if ((await ask<{ message?: string }>(path)).body?.message === "Branch not protected") return false;
        return requires((await get<{ required_pull_request_reviews?: Reviews }>(path)).required_pull_request_reviews);
      },
      async environment(name) {
        const found = await find<{ protection_rules?: { type: string }[] }>(
          `/environments/${encode(name)}`,
          "/environments",
        );
        return found?.protection_rules?.some(({ type }) => type === "required_reviewers") ?? false;
      },
    };
  }
  return {
    async branch(name) {
      if (!(await get<{ protected: boolean }>(`/repository/branches/${encode(name)}`)).protected) return false;
      const appliesHere = ({
        protected_branches: branches = [],
        applies_to_all_protected_branches: toAll,
      }: GitLabRule) => toAll || branches.length === 0 || branches.some((branch) => matches(branch.name, name));
      return (await get<GitLabRule[]>("/approval_rules?per_page=100")).some(
        (rule) => rule.approvals_required > 0 && appliesHere(rule),
      );
    },
    async environment(name) {
      type Protected = { required_approval_count?: number; approval_rules?: unknown[] };
      const found = await find<Protected>(`/protected_environments/${encode(name)}`, "/protected_environments");
      return Boolean(found?.required_approval_count || found?.approval_rules?.length);
    },
  };
}
