/** Who made a change, of the logged calls that could have. A wrong name is far worse than none. */
import type { CloudActor } from "../report/types";
import type { ChangeEvent } from "./events";

export type LoggedCall = Pick<ChangeEvent, "id" | "action" | "time" | "actor">;

/** An apply or a revert. It puts the declared value back, so what came before it explains nothing. */
export function isApply({ actor }: Pick<LoggedCall, "actor">): boolean {
  return actor.via === "terraform" || actor.via === "suture";
}

/** `calls` are in the order that they happened. */
export function sinceLastApply(calls: LoggedCall[]): LoggedCall[] {
  return calls.slice(calls.findLastIndex(isApply) + 1);
}

const nameOf = ({ actor }: LoggedCall): string | undefined => actor.person ?? actor.principal ?? actor.tool;

/** Names the last call's author, if one person made them all and it was not Suture. */
export function soleAuthor(calls: LoggedCall[]): CloudActor | undefined {
  const last = calls.at(-1);
  const name = last && nameOf(last);
  if (!name || last.actor.via === "suture" || calls.some((call) => nameOf(call) !== name)) return undefined;
  const { principal: arn, via, tool } = last.actor;
  return {
    name,
    ...(arn && { arn }),
    event: last.action,
    eventId: last.id,
    time: last.time,
    via,
    ...(tool && { tool }),
  };
}
