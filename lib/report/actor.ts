import type { CloudActor } from "./types";

const TOOLS = {
  console: "in the console",
  cli: "from the command line",
  terraform: "with Terraform",
  suture: "with Suture",
};

/** Such as `in the console`. Undefined where the audit log did not say. */
export function toolOf({ via, tool }: CloudActor): string | undefined {
  return via === "tool" ? tool && `with ${tool}` : via && TOOLS[via];
}
