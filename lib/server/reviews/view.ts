import type { StackIds } from "../access/scope";
import { countsOf, headlineOf } from "../../review/wording";
import type { Prisma } from "../db/client";
import { parseResult } from "./results";

export interface ReviewView {
  id: string;
  repositoryId: string;
  number: number;
  title: string;
  url: string;
  author: string;
  base: string;
  branch: string;
  head: string;
  isFork: boolean;
  state: "open" | "merged" | "closed";
  status: "queued" | "unposted" | "done" | "skipped" | "failed";
  message: string | null;
  reviewedAt: Date | null;
  /** Whether what follows is about `head`, and not an earlier commit. */
  isCurrent: boolean;
  /** These three cover only the stacks that the reader may see. */
  stackNames: string[];
  counts: ReturnType<typeof countsOf>;
  headline: string;
  /** Whether it also affects stacks that the reader may not see. */
  hasOtherStacks: boolean;
}

type WithStacks = { stacks: { where: { stackId?: StackIds } }; _count: { select: { stacks: true } } };

/** `stackId` is a filter from `allowedStacks`. */
export function withStacks(stackId?: StackIds): WithStacks {
  return { stacks: { where: { stackId } }, _count: { select: { stacks: true } } };
}

export function viewOf(row: Prisma.ReviewGetPayload<{ include: WithStacks }>): ReviewView {
  const { id, repositoryId, number, title, url, author, base, branch, head, isFork, message, reviewedAt } = row;
  const stacks = row.stacks.map(parseResult);
  return {
    ...{ id, repositoryId, number, title, url, author, base, branch, head, isFork, message, reviewedAt },
    state: row.state as ReviewView["state"],
    status: row.status as ReviewView["status"],
    isCurrent: row.reviewedHead === head,
    stackNames: stacks.map(({ stackName }) => stackName).sort(),
    counts: countsOf({ stacks }),
    headline: headlineOf({ stacks }),
    hasOtherStacks: row._count.stacks > stacks.length,
  };
}
