import { z } from "zod";
import { UserError } from "../../base/user-error";
import { EXPORT_FORMATS, exportDigest } from "../../report/export";
import { parseInput } from "../access/operation";
import { sessionActor } from "../people/identify";
import { openShare } from "../shares/open";
import { answering, downloadResponse } from "./responses";

export function handleShareExport(request: Request, token: string): Promise<Response> {
  return answering(async () => {
    const share = await openShare(token, await sessionActor(request.headers), { count: false });
    if (share.state === "gone") throw new UserError("This link has expired or was revoked.", "not-found");
    if (share.state === "needs-sign-in") throw new UserError("Sign in to open this link.", "unauthenticated");
    return downloadResponse(
      exportDigest(
        share.digest,
        parseInput(z.enum(EXPORT_FORMATS), new URL(request.url).searchParams.get("format") ?? "json"),
      ),
    );
  });
}
