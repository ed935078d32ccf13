import {
  BOT_ID,
  type HostedComment,
  type HostedRequest,
  pageOf,
  type Project,
  PROJECT_ID,
  PROJECT_PATH,
  type Routes,
} from "./project";

const MAX_COMMENT_LENGTH = 65_536;
const MAX_DESCRIPTION_LENGTH = 140;
const INVALID = { status: 422, body: { message: "Validation Failed" } };

/** The calls of GitHub's REST API that Suture makes, with the fields that it reads. */
export function githubRoutes(project: Project): Routes {
  const { origin } = new URL(project.url);
  const repo = `/api/v3/repos/${PROJECT_PATH}`;
  const pullOf = ({ number, title, body, author, base, branch, head, state, isFork }: HostedRequest) => ({
    number,
    title,
    body,
    html_url: `${project.url}/pull/${number}`,
    state: state === "open" ? "open" : "closed",
    merged_at: state === "merged" ? new Date().toISOString() : null,
    user: { login: author },
    base: { ref: base, repo: { id: PROJECT_ID } },
    head: { ref: branch, sha: head, repo: { id: PROJECT_ID + Number(isFork) } },
  });
  const commentOf = ({ id, authorId, body }: HostedComment) => ({ id, body, user: { id: authorId } });
  return {
    "GET /api/v3/user": () => ({ body: { id: BOT_ID, login: "suture-bot" } }),
    [`GET ${repo}`]: () => ({
      body: { id: PROJECT_ID, private: project.visibility !== "public", visibility: project.visibility },
    }),
    [`GET ${repo}/pulls`]: (request) => {
      const [state, head] = [request.query.get("state") ?? "open", request.query.get("head")];
      const pulls = project.requests
        .filter(({ branch, isFork }) => !head || (!isFork && head === `${PROJECT_PATH.split("/")[0]}:${branch}`))
        .map(pullOf)
        .filter((pull) => state === "all" || pull.state === state);
      return pageOf(pulls, request, origin);
    },
    [`POST ${repo}/pulls`]: async ({ body: { title, head, base, body } }) => {
      const fields = { title, branch: head, base, body } as HostedRequest;
      return { status: 201, body: pullOf(await project.open({ ...fields, author: "suture-bot" })) };
    },
    [`GET ${repo}/pulls/(\\d+)`]: (_request, number) => {
      const request = project.requests[Number(number) - 1];
      return request && { body: pullOf(request) };
    },
    [`GET ${repo}/issues/(\\d+)/comments`]: (request, number) =>
      pageOf(project.comments.filter((comment) => comment.number === Number(number)).map(commentOf), request, origin),
    [`POST ${repo}/issues/(\\d+)/comments`]: ({ body: { body } }, number) =>
      String(body).length > MAX_COMMENT_LENGTH
        ? INVALID
        : { status: 201, body: commentOf(project.comment(Number(number), BOT_ID, String(body))) },
    [`PATCH ${repo}/issues/comments/(\\d+)`]: ({ body: { body } }, id) => {
      const comment = project.comments.find((each) => each.id === Number(id));
      if (String(body).length > MAX_COMMENT_LENGTH) return INVALID;
      return comment && { body: commentOf(Object.assign(comment, { body })) };
    },
    [`POST ${repo}/statuses/(\\w+)`]: ({ body }, sha) => {
      if (String(body.description).length > MAX_DESCRIPTION_LENGTH) return INVALID;
      const id = project.statuses.push({ sha, ...body } as Project["statuses"][number]);
      return { status: 201, body: { id, ...body } };
    },
  };
}
