import type { JsonObject } from "../../../base/json";
import { at, isTrue, text } from "../../../drift/attributes";
import { label, meansByAgent } from "../../event-records";
import type { EventActor } from "../../events";

/** Session names that an SDK or a service makes up, which say less than the role's name. */
const MADE_UP_SESSION = /^(i-[0-9a-f]+|[0-9a-f-]{32,}|(.*\D)?\d{10,})$/;

/** Who made the call of a CloudTrail record, and with what. */
export function callerOf(record: JsonObject): EventActor {
  const person = personOf((path) => label(at(record.userIdentity, path)));
  const principal = label(at(record, "userIdentity.arn"));
  return { ...(person && { person }), ...(principal && { principal }), ...meansOf(record) };
}

function personOf(identity: (path: string) => string): string {
  // It is set at sign-in, and no later role can change it.
  const source = identity("sessionContext.sourceIdentity");
  if (source) return source;
  if (identity("type") === "Root") return "root";
  const [, role, session] = /:assumed-role\/(.+)\/([^/]+)$/.exec(identity("arn")) ?? [];
  if (role && session) {
    // Under single sign-on the session's name is the login, which may well be a number.
    return role.startsWith("AWSReservedSSO_") || !MADE_UP_SESSION.test(session) ? session : role;
  }
  const federated = /:federated-user\/(.+)$/.exec(identity("arn"))?.[1];
  return federated ?? (identity("userName") || identity("invokedBy"));
}

function meansOf(record: JsonObject): Pick<EventActor, "via" | "tool"> {
  const agent = text(record.userAgent);
  const service = label(at(record, "userIdentity.invokedBy"));
  const byAgent = meansByAgent(agent, /aws-cli\/|AWSPowerShell/);
  if (byAgent.via !== "tool") return byAgent;
  if (/^(?!signin\.).+\.amazonaws\.com$/.test(service)) return { via: "tool", tool: service };
  const isConsole = isTrue(record.sessionCredentialFromConsole) || /^\[?(console\.|signin\.|S3Console)/.test(agent);
  return isConsole ? { via: "console" } : byAgent;
}
