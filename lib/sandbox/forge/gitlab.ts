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

const STATES = ["pending", "running", "success", "failed", "canceled"];

/** The calls of GitLab's REST API that Suture makes, with the fields that it reads. Each request has a pipeline. */
export function gitlabRoutes(project: Project): Routes {
  const { origin } = new URL(project.url);
  const base = `/api/v4/projects/${PROJECT_PATH}`;
  const mergeOf = ({ number, title, body, author, base, branch, head, state, isFork }: HostedRequest) => ({
    iid: number,
    title,
    description: body,
    web_url: `${project.url}/-/merge_requests/${number}`,
    state: state === "open" ? "opened" : state,
    author: { username: author },
    target_branch: base,
    source_branch: branch,
    sha: head,
    target_project_id: PROJECT_ID,
    source_project_id: PROJECT_ID + Number(isFork),
  });
  const noteOf = ({ id, authorId, body }: HostedComment) => ({ id, body, author: { id: authorId } });
  return {
    "GET /api/v4/user": () => ({ body: { id: BOT_ID, username: "suture-bot" } }),
    [`GET ${base}`]: () => ({ body: { id: PROJECT_ID, visibility: project.visibility } }),
    [`GET ${base}/merge_requests`]: (request) => {
      const fits = (merge: ReturnType<typeof mergeOf>): boolean =>
        (["state", "source_branch"] as const).every((key) => (request.query.get(key) ?? merge[key]) === merge[key]);
      return pageOf(project.requests.map(mergeOf).filter(fits), request, origin);
    },
    [`POST ${base}/merge_requests`]: async ({ body: { title, source_branch, target_branch, description } }) => {
      const fields = { title, branch: source_branch, base: target_branch, body: description } as HostedRequest;
      return { status: 201, body: mergeOf(await project.open({ ...fields, author: "suture-bot" })) };
    },
    [`GET ${base}/merge_requests/(\\d+)`]: (_request, number) => {
      const request = project.requests[Number(number) - 1];
      if (!request) return undefined;
      const merge = mergeOf(request);
      const ref = `refs/merge-requests/${number}/head`;
      const pipeline = { id: 100 + merge.iid, project_id: merge.source_project_id, sha: merge.sha, ref };
      return { body: { ...merge, head_pipeline: pipeline } };
    },
    [`GET ${base}/merge_requests/(\\d+)/notes`]: (request, number) =>
      pageOf(project.comments.filter((comment) => comment.number === Number(number)).map(noteOf), request, origin),
    [`POST ${base}/merge_requests/(\\d+)/notes`]: ({ body: { body } }, number) => ({
      status: 201,
      body: noteOf(project.comment(Number(number), BOT_ID, String(body))),
    }),
    [`PUT ${base}/merge_requests/(\\d+)/notes/(\\d+)`]: ({ body: { body } }, number, id) => {
      const note = project.comments.find((each) => each.id === Number(id) && each.number === Number(number));
      return note && { body: noteOf(Object.assign(note, { body })) };
    },
    [`POST ${base}/statuses/(\\w+)`]: ({ body }, sha) => {
      if (!STATES.includes(String(body.state))) return { status: 400, body: { error: "state is invalid" } };
      if (body.state === "pending" && project.statuses.findLast((each) => each.sha === sha)?.state === "pending")
        return { status: 400, body: { message: "Cannot transition status via :enqueue from :pending" } };
      const id = project.statuses.push({ sha, ...body } as Project["statuses"][number]);
      return { status: 201, body: { id, sha, status: body.state } };
    },
  };
}
