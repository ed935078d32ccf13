import type { Json } from "../base/json";
import { UserError } from "../base/user-error";
import { cloudModule, type Cloud, type CloudSession, crnOf, type Kind, kindOf, openSession } from "../clouds";
import type { Attributes } from "../drift/attributes";
import type { Field } from "../drift/field";
import { fieldValue, ruleOf } from "../drift/field-values";
import { MASK, type ResourceResult } from "../report/types";
import { accountFor } from "./accounts";
import type { Declaration, Reader } from "./declaration";
import type { Credentials, FieldDiff, ResourceStatus } from "./types";

export interface Outcome extends Pick<ResourceResult, "reason" | "failed" | "compared" | "unread"> {
  status: ResourceStatus;
  changes: (FieldDiff & { sensitive?: boolean })[];
  cloud?: Pick<ResourceResult, "crn" | "type" | "account" | "region">;
}

/** One read-only session for each cloud, opened when a resource first needs it. */
export class Sessions {
  readonly notBefore = Date.now();
  private readonly opened = new Map<Cloud, { session: CloudSession; region?: string }>();

  constructor(private readonly credentials: Credentials) {}

  of(cloud: Cloud): { session: CloudSession; region?: string } {
    if (!this.opened.has(cloud)) {
      const account = accountFor(cloud, this.credentials);
      this.opened.set(cloud, {
        session: openSession(account),
        region: "regions" in account.config ? account.config.regions[0] : undefined,
      });
    }
    return this.opened.get(cloud)!;
  }

  close(): void {
    for (const { session } of this.opened.values()) session.close();
  }
}

export async function readBuiltIn(
  name: string,
  { builtIn, fields }: Declaration,
  sessions: Sessions,
): Promise<Outcome> {
  const { readers, region: wanted } = builtIn!;
  const first = kindOf(readers[0]!.type)!;
  const { session, region: usual } = sessions.of(first.cloud);
  const region = first.global ? "" : (wanted ?? usual);
  if (region === undefined)
    throw new UserError(`Name the region of ${name}: pass { region } after its name, or set GOOGLE_REGION.`);
  const { account } = await session.identity();
  const { notBefore } = sessions;

  const candidates = await Promise.all(
    readers.map(async (reader) => {
      const kind = kindOf(reader.type)!;
      const ids = reader.idOf
        ? [reader.idOf(name)]
        : await session.findByName(kind, region, reader.nameOf?.(name) ?? name, { notBefore });
      const isThere = (id: string) => !wanted || (cloudModule(kind.cloud).isIdInRegion?.(id, wanted) ?? true);
      return ids.filter(isThere).map((id) => ({ reader, kind, id }));
    }),
  );
  const found = candidates.flat();
  const place = { type: first.type, account, region: region || undefined };
  if (found.length === 0) return { status: "missing", changes: [], cloud: place };
  if (found.length > 1) {
    const reason = `${found.length} resources have the name "${name}", so it is not clear which one is meant. Rename all but one.`;
    return { status: "unchecked", changes: [], reason, cloud: place };
  }

  const { reader, kind, id } = found[0]!;
  const cloud = { ...place, type: kind.type, crn: crnOf(kind, account, region, id) };
  // Naming only the declared attributes spares the calls that the others would need.
  const state = Object.fromEntries(
    [...fields.keys()].map((method) => [fieldOf(kind, reader, method).name.split(".")[0]!, null]),
  );
  const reading = (await session.read(kind, [{ region, id, state }], { notBefore }))[0]!;
  if (reading.status === "absent") return { status: "missing", changes: [], cloud };
  if (reading.status === "failed")
    return { status: "unchecked", changes: [], reason: reading.reason, failed: true, cloud };

  const outcome: Outcome = { status: "in-sync", changes: [], compared: [], cloud };
  for (const [method, { value }] of fields) {
    const field = fieldOf(kind, reader, method);
    const problem = reading.unread[field.name];
    if (problem) {
      outcome.unread = { ...outcome.unread, [method]: problem };
      outcome.reason ??= `${method} was not read: ${problem}`;
    } else {
      outcome.compared!.push(method);
      outcome.changes.push(...compare(method, field, value as Json, reading.live, reader));
    }
  }
  if (outcome.changes.length > 0) return { ...outcome, status: "drift" };
  return outcome.unread ? { ...outcome, status: "unchecked", failed: true } : outcome;
}

function fieldOf(kind: Kind, reader: Reader, method: string): Field {
  return kind.fields.find(({ name }) => name === reader.fields[method])!;
}

function compare(
  method: string,
  field: Field,
  declared: Json,
  attributes: Attributes,
  reader: Reader,
): Outcome["changes"] {
  const read = fieldValue(field, attributes) ?? field.default ?? null;
  const live = reader.convert?.[method]?.(read) ?? read;
  const rule = ruleOf(field, attributes);
  if (rule.same(field.take ? field.take(declared, {}) : declared, live)) return [];
  if (!field.sensitive) return [{ field: method, declared, live }];

  const [ours, theirs] = [rule.entries!(declared), rule.entries!(live)];
  const differing = (side: Map<string, string>) =>
    Object.fromEntries([...side.keys()].filter((key) => ours.get(key) !== theirs.get(key)).map((key) => [key, MASK]));
  return [{ field: method, declared: differing(ours), live: differing(theirs), sensitive: true }];
}
