import { UserError } from "../../base/user-error";
import type { Runner, Stack } from "../../stack/types";
import type { Reader, ReadRequest } from "../types";
import { planReader } from "./reader";
import { withWorkingCopy } from "./working-copy";

export type DeepOptions = Pick<ReadRequest, "signal" | "onProgress"> & Pick<Runner, "binary" | "timeoutMs">;

/** Has the stack's own binary plan against a copy of the state, and returns the reader of that plan. */
export async function deepReader(stack: Stack, { binary, ...options }: DeepOptions): Promise<Reader> {
  const code = await stack.code("deployed");
  if (!code) throw new UserError("A deep scan needs the stack's code. Pair the stack with a repository folder.");
  const { state, stored } = await stack.snapshot();
  const runner = await stack.terraform("read");
  const run = {
    ...runner,
    ...options,
    binary: binary ?? runner.binary,
    code,
    state,
    backend: { copyOf: await stored() },
  };
  const { plan } = await withWorkingCopy(run, (copy) => copy.plan("-lock=false"));
  return planReader(plan);
}
