import type { JsonReply, JsonRequest } from "../json-server";

export interface HostedRequest {
  number: number;
  title: string;
  body: string;
  author: string;
  base: string;
  branch: string;
  state: "open" | "merged" | "closed";
  /** Its commits are then on no branch of the project. */
  isFork: boolean;
  /** As of the last call to the forge. */
  head: string;
}

export interface HostedComment {
  id: number;
  number: number;
  authorId: number;
  body: string;
}

/** What a stand-in for a forge holds. Tests read and change it. */
export interface Project {
  /** `http://127.0.0.1:1234/example/infrastructure`. */
  url: string;
  visibility: "private" | "internal" | "public";
  requests: HostedRequest[];
  comments: HostedComment[];
  /** Each as it was sent, with its commit. */
  statuses: { sha: string; state: string; description: string }[];
  open(request: Pick<HostedRequest, "title" | "branch"> & Partial<HostedRequest>): Promise<HostedRequest>;
  comment(number: number, authorId: number, body: string): HostedComment;
}

export const PROJECT_PATH = "example/infrastructure";
export const PROJECT_ID = 7;
/** The token's owner. */
export const BOT_ID = 42;

export const NOT_FOUND: JsonReply = { status: 404, body: { message: "Not Found" } };

/** By method and path, as a regular expression whose groups are passed on. Undefined is a 404. */
export type Routes = Record<
  string,
  (request: JsonRequest, ...parts: string[]) => JsonReply | undefined | Promise<JsonReply>
>;

/** Both forges page in the same way. */
export function pageOf(items: object[], { path, query }: JsonRequest, origin: string): JsonReply {
  const [page, size] = [Number(query.get("page") ?? 1), Math.min(Number(query.get("per_page") ?? 20), 100)];
  const next = new URLSearchParams({ ...Object.fromEntries(query), page: String(page + 1) });
  return {
    headers: items.length > page * size ? { link: `<${origin}${path}?${next}>; rel="next"` } : {},
    body: items.slice((page - 1) * size, page * size),
  };
}
