import type { Attributes } from "../drift/attributes";
import type { Part, Watched } from "../drift/field";
import type { Kind, KindOf } from "./kind";

/** A part, and how to read it where its parent's own read does not show it. */
export interface PartOf<Api> extends Part {
  /** Resolves to the part's attribute, spelled as a state would. Absent where every read of the parent has it. */
  read?(api: Api, id: string, state: Attributes): Promise<Attributes>;
  /** The provider's read of the parent cannot show that there is no stray. */
  alwaysRead?: boolean;
  /** What `read` needs. */
  permissions?: string[];
}

/** A type that has parts. It need not have a kind. */
export interface ParentOf<Api> extends Pick<KindOf<Api>, "cloud" | "type" | "aliases" | "global" | "identify"> {
  parts: PartOf<Api>[];
  watched?: Watched;
}

export type Parent = ParentOf<never>;
export type CloudPart = PartOf<never>;

/** A part takes what its row leaves unsaid from the kind's field of that name. */
export function parentOf<Api>(
  { cloud, type, aliases, global, identify, fields = [] }: Omit<ParentOf<Api>, "parts"> & Partial<Pick<Kind, "fields">>,
  rows: PartOf<Api>[],
  watched?: Watched,
): ParentOf<Api> {
  const parts = rows.map((row) => ({ ...fields.find(({ name }) => name === row.name), ...row }));
  return { cloud, type, aliases, global, identify, parts, watched };
}

/** Lets a session read one part of many parents, as it reads the resources of a kind. */
export function kindOfPart({ cloud, type, global }: Parent, { name, read, permissions = [] }: CloudPart): Kind {
  return { cloud, type: `${type}.${name}`, global, fields: [], get: read!, permissions: { read: permissions } };
}

/** Stands for the kind of a parent that has none, in a repair or a look at the audit log. */
export function kindOfParent({ parts, watched: _, ...parent }: Parent): Kind {
  const get = async (api: never, id: string, state: Attributes): Promise<Attributes> =>
    Object.assign({ id }, ...(await Promise.all(parts.map((part) => part.read?.(api, id, state))))) as Attributes;
  return { ...parent, fields: parts, get, permissions: { read: parts.flatMap((part) => part.permissions ?? []) } };
}
