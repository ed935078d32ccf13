import { Gitlab, type MergeRequestSchema } from "@gitbeaker/core";
import { createRequesterFn, type FormattedResponse, type RequestOptions } from "@gitbeaker/requester-utils";
import { retry } from "../../base/retry";
import { requestRef } from "../web-url";
import { ForgeRefusal, pageAt, send } from "./send";
import type { ChangeRequest, ForgeAccess, ForgeClient } from "./types";

const STATES = { pending: "pending", success: "success", failure: "failed", error: "failed" } as const;

export function gitlabClient(access: ForgeAccess): ForgeClient {
  const { origin, project } = access.forge;
  const api = new Gitlab({
    host: origin,
    // As a bearer, every kind of token is accepted.
    oauthToken: access.token,
    queryTimeout: null,
    requesterFn: createRequesterFn(
      async (_service, options) => options,
      (path, { prefixUrl, searchParams, ...call }: RequestOptions = {}) =>
        send(
          access,
          `${prefixUrl?.replace(/\/$/, "")}/${path}${searchParams ? `?${searchParams}` : ""}`,
          call,
        ) as Promise<FormattedResponse>,
    ),
  });
  const isFork = (merge: MergeRequestSchema): boolean => merge.source_project_id !== merge.target_project_id;
  const requestOf = (merge: MergeRequestSchema): ChangeRequest => ({
    number: merge.iid,
    title: merge.title,
    url: pageAt(merge.web_url, origin),
    author: merge.author?.username ?? "",
    // It is `locked` for the moment that a merge takes.
    state: merge.state === "merged" || merge.state === "closed" ? merge.state : "open",
    base: merge.target_branch,
    branch: merge.source_branch,
    head: merge.sha,
    isFork: isFork(merge),
  });

  /**
   * A status is a job in a pipeline. Given none, GitLab may make one and treat it as the request's own, and our
   * success would then hide the failure of the real one.
   */
  async function placeOfStatus({ number, head, branch, isFork }: ChangeRequest) {
    const merge = (await api.MergeRequests.show(project, number)) as { [key: string]: unknown };
    const pipeline = merge.head_pipeline as { id: number; project_id: number; sha: string; ref: string } | null;
    const isOfMergedResult = pipeline?.ref === `refs/merge-requests/${number}/merge`;
    if (pipeline && pipeline.project_id === merge.target_project_id && (pipeline.sha === head || isOfMergedResult))
      return { sha: pipeline.sha, ref: pipeline.ref, pipelineId: pipeline.id };
    return { sha: head, ref: isFork ? requestRef(access.forge, number) : branch };
  }

  return {
    isPrivate: async () => (await api.Projects.show(project)).visibility === "private",
    userId: async () => (await api.Users.showCurrentUser()).id,
    async openRequests() {
      const merges = await api.MergeRequests.all({ projectId: project, state: "opened", perPage: 100 });
      // One whose branch does not exist has no commit.
      return (merges as MergeRequestSchema[]).filter(({ sha }) => sha).map(requestOf);
    },
    request: async (number) => requestOf((await api.MergeRequests.show(project, number)) as MergeRequestSchema),
    async findRequest(sourceBranch) {
      const merges = (await api.MergeRequests.all({ projectId: project, sourceBranch })) as MergeRequestSchema[];
      const own = merges.find((merge) => !isFork(merge));
      return own && pageAt(own.web_url, origin);
    },
    async addRequest({ branch, base, title, body }) {
      const options = { description: body, removeSourceBranch: true };
      return pageAt((await api.MergeRequests.create(project, branch, base, title, options)).web_url, origin);
    },
    async comments(number) {
      const notes = await api.MergeRequestNotes.all(project, number, { sort: "asc", perPage: 100 });
      return notes.map(({ id, author, body }) => ({ id: String(id), authorId: author.id as number, body }));
    },
    addComment: async (number, body) => String((await api.MergeRequestNotes.create(project, number, body)).id),
    async editComment(number, id, body) {
      await api.MergeRequestNotes.edit(project, number, Number(id), { body });
    },
    async setStatus(request, { name, state, description, url }) {
      const { sha, ...place } = await placeOfStatus(request);
      const options = { ...place, name, description, targetUrl: url };
      // 409 means that another status of this commit is being set.
      const isBusy = (error: Error): boolean => error instanceof ForgeRefusal && error.status === 409;
      await retry(() => api.Commits.editStatus(project, sha, STATES[state], options), { when: isBusy }).catch(
        (error: unknown) => {
          if (!(error instanceof ForgeRefusal && error.says(/via :enqueue from :pending/))) throw error;
        },
      );
    },
  };
}
