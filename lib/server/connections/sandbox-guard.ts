import { UserError } from "../../base/user-error";
import { runtime } from "../runtime";

/** The sandbox promises to touch no real cloud, whatever is typed into its forms. */
export function refuseOutsideSandbox(...endpoints: (string | undefined)[]): void {
  const { sandboxEndpoint } = runtime().config;
  if (sandboxEndpoint && !endpoints.every((endpoint) => URL.parse(endpoint ?? "")?.hostname === "127.0.0.1")) {
    throw new UserError(
      `The sandbox reaches only its emulator. Use the endpoint ${sandboxEndpoint}, or start Suture without --sandbox.`,
      "forbidden",
    );
  }
}
