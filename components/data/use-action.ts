import { useMutation, type UseMutationResult, useQueryClient } from "@tanstack/react-query";
import { toast } from "sonner";
import { runAction } from "@/app/actions";
import type { ActionName, InputOf, OutputOf, Result } from "@/lib/server/dispatch";
import type { Failure } from "@/lib/server/failure";
import { UNREACHABLE } from "./use-server-query";

/** What the server refused, with the fields at fault. */
export class ActionError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export async function unwrap<Value>(pending: Promise<Result<Value>>): Promise<Value> {
  const result = await pending.catch(() => undefined);
  if (!result?.ok) throw result ? new ActionError(result.error) : new Error(UNREACHABLE);
  return result.value;
}

interface Options<Output> {
  /** A toast for success. */
  done?: string;
  /** The caller shows the error itself, so it gets no toast. */
  quiet?: boolean;
  onDone?: (output: Output) => void;
}

/** Runs an action of `lib/server/registry.ts`, then reloads whatever is on screen. */
export function useAction<Name extends ActionName>(
  name: Name,
  { done, quiet, onDone }: Options<OutputOf<Name>> = {},
): UseMutationResult<OutputOf<Name>, Error, InputOf<Name>> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: (input: InputOf<Name>) => unwrap(runAction(name, input)) as Promise<OutputOf<Name>>,
    onSuccess(output) {
      if (done) toast.success(done);
      onDone?.(output);
      void client.invalidateQueries();
    },
    onError: (error) => void (quiet || toast.error(error.message)),
  });
}
