import { withSignal } from "../../base/cancel";
import type { Actor } from "../access/roles";
import { notFound } from "../access/scope";
import { toJson } from "../db/client";
import { describeFailure } from "../failure";
import { db, runtime } from "../runtime";
import type { Job } from "./job";

const TASK_JOB = "task";
/** Someone is waiting and can ask again; trying by ourselves could stop worker after worker. */
const ABANDONED = "The worker stopped during this. Check its log and its memory limit, and try again.";

/** Slow, read-only work that a page waits for. A worker does it, so that the web server stays responsive. */
export interface TaskKind<Input, Result> {
  name: string;
  run(input: Input, progress: (text: string) => void): Promise<Result>;
}

export interface TaskState<Result> {
  status: "pending" | "succeeded" | "failed";
  progress: string | null;
  error: string | null;
  result?: Result;
}

export async function startTask<Input>(
  actor: Actor,
  kind: TaskKind<Input, unknown>,
  input: Input,
): Promise<{ id: string }> {
  const { id } = await db().task.create({ data: { kind: kind.name, input: toJson(input), requestedBy: actor.id } });
  await runtime().queue.send(TASK_JOB, id);
  return { id };
}

/** Only whoever started a task may read it. */
export async function readTask<Result>(
  actor: Actor,
  kind: TaskKind<never, Result>,
  id: string,
): Promise<TaskState<Result>> {
  const task = await db().task.findFirst({ where: { id, kind: kind.name, requestedBy: actor.id } });
  if (!task) throw notFound("task");
  const { status, progress, error, result } = task;
  return {
    status: status as TaskState<Result>["status"],
    progress,
    error,
    result: result ? (JSON.parse(result) as Result) : undefined,
  };
}

export function taskJob(kinds: TaskKind<never, unknown>[]): Job {
  return {
    name: TASK_JOB,
    concurrency: () => 2,
    interruptible: true,
    async due() {
      return (await db().task.findMany({ where: { status: "pending" }, select: { id: true } })).map(({ id }) => id);
    },
    async run(id, signal) {
      const task = await db().task.findFirst({ where: { id, status: "pending" } });
      const kind = kinds.find(({ name }) => name === task?.kind);
      if (!task || !kind) return;
      const wasAbandoned = task.progress !== null;
      await db().task.updateMany({
        where: { id },
        data: wasAbandoned ? { status: "failed", error: ABANDONED } : { progress: "Starting" },
      });
      if (wasAbandoned) return;
      let reportedAt = 0;
      const report = (progress: string): void => {
        if (Date.now() - reportedAt < 300) return;
        reportedAt = Date.now();
        db()
          .task.updateMany({ where: { id }, data: { progress } })
          .catch(() => {});
      };
      const data = await withSignal(signal, () => kind.run(task.input as never, report))
        // Reads that were cut short may have left gaps in the result.
        .finally(() => signal.throwIfAborted())
        .then(
          (result) => ({ status: "succeeded", result: JSON.stringify(result) }),
          (error: unknown) => ({ status: "failed", error: describeFailure(error).message }),
        );
      await db().task.updateMany({ where: { id }, data });
    },
  };
}
