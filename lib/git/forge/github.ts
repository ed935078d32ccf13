import { request as octokit } from "@octokit/request";
import { githubApi } from "../web-url";
import { pageAt, send, unwrapped } from "./send";
import type { ChangeRequest, ForgeAccess, ForgeClient } from "./types";

const PAGE_SIZE = 100;

interface Pull {
  number: number;
  title: string;
  html_url: string;
  state: string;
  merged_at: string | null;
  user: { login: string } | null;
  base: { ref: string; repo: { id: number } };
  /** `repo` is null once a fork has been deleted. */
  head: { ref: string; sha: string; repo: { id: number } | null };
}

async function everyPage<Item>(get: (paging: { page: number; per_page: number }) => Promise<{ data: Item[] }>) {
  const items: Item[] = [];
  for (let page = 1; items.length === (page - 1) * PAGE_SIZE; page++)
    items.push(...(await get({ page, per_page: PAGE_SIZE })).data);
  return items;
}

export function githubClient(access: ForgeAccess): ForgeClient {
  const { origin, project } = access.forge;
  const [owner = "", repo = ""] = project.split("/");
  const at = { owner, repo };
  const api = octokit.defaults({
    baseUrl: githubApi(access.forge),
    headers: { authorization: `Bearer ${access.token}` },
    request: {
      fetch: async (url: string, init: RequestInit) => Response.json((await send(access, url, init)).body),
      hook: (call: (options: object) => Promise<unknown>, options: object) => call(options).catch(unwrapped),
    },
  });
  const requestOf = ({ number, title, html_url, state, merged_at, user, base, head }: Pull): ChangeRequest => ({
    number,
    title,
    url: pageAt(html_url, origin),
    author: user?.login ?? "",
    state: state === "open" ? "open" : merged_at ? "merged" : "closed",
    base: base.ref,
    branch: head.ref,
    head: head.sha,
    isFork: head.repo?.id !== base.repo.id,
  });

  return {
    async isPrivate() {
      const { data } = await api("GET /repos/{owner}/{repo}", at);
      return data.private && data.visibility !== "internal";
    },
    userId: async () => Number((await api("GET /user")).data.id),
    async openRequests() {
      const get = (paging: object) => api("GET /repos/{owner}/{repo}/pulls", { ...at, state: "open", ...paging });
      return (await everyPage(get)).map((pull) => requestOf(pull as Pull));
    },
    request: async (pull_number) =>
      requestOf((await api("GET /repos/{owner}/{repo}/pulls/{pull_number}", { ...at, pull_number })).data as Pull),
    async findRequest(branch) {
      const filter = { head: `${owner}:${branch}`, state: "all" } as const;
      const [pull] = (await api("GET /repos/{owner}/{repo}/pulls", { ...at, ...filter })).data;
      return pull && pageAt(pull.html_url, origin);
    },
    async addRequest({ branch, ...pull }) {
      const { data } = await api("POST /repos/{owner}/{repo}/pulls", { ...at, ...pull, head: branch });
      return pageAt(data.html_url, origin);
    },
    async comments(issue_number) {
      const get = (paging: object) =>
        api("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", { ...at, issue_number, ...paging });
      const comments = await everyPage(get);
      return comments.map(({ id, user, body = "" }) => ({ id: String(id), authorId: Number(user?.id), body }));
    },
    async addComment(issue_number, body) {
      const comment = { ...at, issue_number, body };
      return String((await api("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", comment)).data.id);
    },
    async editComment(_number, id, body) {
      await api("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", { ...at, comment_id: Number(id), body });
    },
    async setStatus({ head }, { name, url, ...status }) {
      const fields = { ...status, context: name, target_url: url };
      await api("POST /repos/{owner}/{repo}/statuses/{sha}", { ...at, sha: head, ...fields });
    },
  };
}
