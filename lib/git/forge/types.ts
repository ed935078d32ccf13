import type { Forge } from "../web-url";

export interface ForgeAccess {
  forge: Forge;
  token: string;
  /** For each call. One, for a caller that tries again later by itself. */
  attempts?: number;
}

/** A pull or merge request. All of its text is its author's. */
export interface ChangeRequest {
  number: number;
  title: string;
  url: string;
  author: string;
  state: "open" | "merged" | "closed";
  /** The branch that it is to be merged into. */
  base: string;
  branch: string;
  /** The branch's newest commit. */
  head: string;
  isFork: boolean;
}

export interface NewRequest extends Pick<ChangeRequest, "title" | "base" | "branch"> {
  body: string;
}

export interface Comment {
  id: string;
  authorId: number | undefined;
  body: string;
}

export interface CommitStatus {
  name: string;
  /** `error` is a check that could not be made. */
  state: "pending" | "success" | "failure" | "error";
  /** At most 140 characters. */
  description: string;
  url: string;
}

/** One project on a forge. A call that fails rejects with a `UserError`, which is `RateLimited` where waiting helps. */
export interface ForgeClient {
  /** False also for a project that everyone with an account can see, and when the forge does not say. */
  isPrivate(): Promise<boolean>;
  /** Whom the token belongs to. */
  userId(): Promise<number>;
  openRequests(): Promise<ChangeRequest[]>;
  request(number: number): Promise<ChangeRequest>;
  /** The page of the request that one of the project's own branches has or had. */
  findRequest(branch: string): Promise<string | undefined>;
  /** Resolves to its page. */
  addRequest(request: NewRequest): Promise<string>;
  comments(number: number): Promise<Comment[]>;
  /** Resolves to its id. */
  addComment(number: number, body: string): Promise<string>;
  editComment(number: number, id: string, body: string): Promise<void>;
  setStatus(request: ChangeRequest, status: CommitStatus): Promise<void>;
}
