import { dispatch } from "../dispatch";
import { sessionActor } from "../people/identify";
import { answering, failureResponse, json, parseJson } from "./responses";

/** What react-query polls. Private to the dashboard: programs use `/api/v1`. */
export function handlePageQuery(request: Request, name: string): Promise<Response> {
  return answering(async () => {
    const input = parseJson(new URL(request.url).searchParams.get("input") ?? "{}", "The input");
    const result = await dispatch("query", name, await sessionActor(request.headers), input);
    return result.ok ? json(result.value) : failureResponse(result.error);
  });
}
