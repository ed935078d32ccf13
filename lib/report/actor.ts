import type { CloudActor } from "./types";

const TOOLS = {
  console: "in the console",
  cli: "from the command line",
  terraform: "with Terraform",
  suture: "with Suture",
};

/** Such as `in the console`. Undefined where the audit log did not say. */
export function toolOf({ via, tool }: Pick<CloudActor, "via" | "tool">): string | undefined {
  return via === "tool" ? tool && `with ${tool}` : via && TOOLS[via];
}

export function actorText(actor: CloudActor): string {
  return `by ${[actor.name, toolOf(actor)].filter(Boolean).join(" ")}: ${actor.event} at ${actor.time}`;
}

/** One word for a spreadsheet, such as `console` or `Boto3`. */
export function toolName(actor: Pick<CloudActor, "via" | "tool"> | null | undefined): string | undefined {
  return actor?.via === "tool" ? actor.tool : actor?.via;
}
