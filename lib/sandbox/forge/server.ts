import { randomUUID } from "node:crypto";
import { type Forge, requestRef } from "../../git/web-url";
import { type JsonReply, type JsonRequest, type JsonServer, serveJson } from "../json-server";
import type { Repository } from "../repository";
import { githubRoutes } from "./github";
import { gitlabRoutes } from "./gitlab";
import { type HostedRequest, NOT_FOUND, type Project, PROJECT_PATH } from "./project";

export interface LoopbackForge extends Project {
  forge: Forge;
  token: string;
  server: JsonServer;
}

/** A stand-in for GitHub or GitLab, whose one project is `repository`. `check` sees each exchange, and may amend it. */
export async function startForge(
  kind: Forge["kind"],
  repository: Repository,
  check = (_request: JsonRequest, reply: JsonReply): JsonReply => reply,
): Promise<LoopbackForge> {
  const server = await serveJson(async (request) => check(request, await answer(request)));
  const forge = { kind, origin: server.url, project: PROJECT_PATH };
  let commentIds = 1000;
  const project: LoopbackForge = {
    forge,
    server,
    token: randomUUID(),
    url: `${server.url}/${PROJECT_PATH}`,
    visibility: "private",
    requests: [],
    comments: [],
    statuses: [],
    async open(given) {
      const defaults = { body: "", author: "developer", base: "main", state: "open", isFork: false, head: "" } as const;
      const request: HostedRequest = { ...defaults, ...given, number: project.requests.length + 1 };
      project.requests.push(request);
      await followBranches();
      if (request.isFork) await repository.git("update-ref", requestRef(forge, request.number), request.head);
      return request;
    },
    comment(number, authorId, body) {
      const comment = { id: ++commentIds, number, authorId, body };
      project.comments.push(comment);
      return comment;
    },
  };
  const routes = Object.entries((kind === "github" ? githubRoutes : gitlabRoutes)(project));

  async function followBranches(): Promise<void> {
    const listing = await repository.git("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads");
    const heads = new Map(listing.split("\n").map((line) => line.split(" ") as [string, string]));
    for (const request of project.requests.filter(({ isFork }) => !isFork))
      request.head = heads.get(request.branch) ?? request.head;
  }

  /** Where "Open the request" leads in the sandbox. */
  function pageOf({ number, title, head }: HostedRequest): JsonReply {
    const status = project.statuses.findLast(({ sha }) => sha === head);
    const parts = [
      `${title} #${number}`,
      `Commit status: ${status ? `${status.state}. ${status.description}` : "none"}`,
      ...project.comments.filter((comment) => comment.number === number).map(({ body }) => body),
    ];
    return { text: parts.join("\n\n") };
  }

  async function answer(request: JsonRequest): Promise<JsonReply> {
    const shown = project.requests.find(({ number }) => request.path === `/${PROJECT_PATH}/pull/${number}`);
    if (shown) return pageOf(shown);
    if (request.authorization !== `Bearer ${project.token}`)
      return { status: 401, body: { message: "Bad credentials" } };
    if (/(pulls|merge_requests)(\/\d+)?$/.test(request.path)) await followBranches();
    for (const [pattern, route] of routes) {
      const match = new RegExp(`^${pattern}$`).exec(`${request.method} ${request.path}`);
      if (match) return (await route(request, ...match.slice(1))) ?? NOT_FOUND;
    }
    return NOT_FOUND;
  }
  return project;
}
