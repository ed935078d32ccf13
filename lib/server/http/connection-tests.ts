import { withSignal } from "../../base/cancel";
import { UserError } from "../../base/user-error";
import { dispatch } from "../dispatch";
import { sessionActor } from "../people/identify";
import { answering, json, parseJson, readBody } from "./responses";

const TESTS = ["testAccount", "testBackend", "testRepository", "describeProvider"] as const;
export type ConnectionTest = (typeof TESTS)[number];

/** Not a server action: those cannot be cancelled, and a page's other actions would queue behind a slow one. */
export function handleConnectionTest(request: Request, name: string): Promise<Response> {
  return answering(async () => {
    if (!TESTS.includes(name as ConnectionTest))
      throw new UserError("This page is out of date. Reload it.", "not-found");
    // A browser lets no other site send this type without our leave.
    if (request.headers.get("content-type") !== "application/json")
      throw new UserError("Only the dashboard may test a connection.", "forbidden");
    const actor = await sessionActor(request.headers);
    const input = parseJson((await readBody(request)).toString(), "The input");
    const left = new AbortController();
    const cancel = () => left.abort(new UserError("The test was cancelled."));
    if (request.signal.aborted) cancel();
    request.signal.addEventListener("abort", cancel);
    return json(await withSignal(left.signal, () => dispatch("action", name, actor, input)));
  });
}
