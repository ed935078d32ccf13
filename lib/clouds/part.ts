import type { Json, JsonObject } from "../base/json";
import type { Attributes } from "../drift/attributes";
import type { Part, Watched } from "../drift/field";
import type { Kind, KindOf } from "./kind";
import type { CloudCall, RevertRequest } from "./revert";

/** A part, and how to read it where its parent's own read does not show it. */
export interface PartOf<Api> extends Part {
  /**
   * Resolves to the part's attribute, spelled as a state would, or to nothing when the parent is gone. Absent where
   * every read of the parent has the attribute.
   */
  read?(api: Api, id: string, state: Attributes): Promise<Attributes | undefined>;
  /** The provider's read of the parent cannot show that there is no stray. */
  alwaysRead?: boolean;
  /** What `read` needs. */
  permissions?: string[];
  /** Absent where its parent's kind reverts it, or nothing does. */
  removal?: Removal<Api>;
  /** The ways in which Accept can declare a stray, the usual one first. Or else what to do instead, as a clause. */
  declare: Declaration<Api>[] | string;
  /** The resources that would list this item among all of its kind, and so remove one that is declared elsewhere. */
  exclusiveLists?(parentId: string, item: Json): ExclusiveList[];
  /** While no resource owns an item of it, Accept writes the parent's own argument. */
  isInlineWhenAlone?(parentType: string): boolean;
}

/** How strays become resources of their own. */
export interface Declaration<Api> {
  /** The part's `owner` unless named. */
  type?: string;
  /** Other types that are written in the same style. */
  alike?: string[];
  /** The argument that names the parent, and the parent's attribute that it takes. */
  parent: [argument: string, attribute: string];
  /** The parent's name as an import stores it, where that can differ from the attribute. */
  importedAs?(state: Attributes): string;
  isTagged?: boolean;
  /** A parent can have only one. */
  isSingle?: boolean;
  /** What `resources` needs beyond the strays. */
  read?(api: Api, id: string): Promise<Attributes>;
  /** Throws a `UserError` for a stray that this type cannot declare. */
  resources(strays: Strays): PartResource[];
}

export interface Strays {
  /** The value of the parent's attribute that the declaration names. */
  parent: string;
  state: Attributes;
  items: Json[];
  /** The whole part. */
  live: Json;
  /** What `read` gave. */
  details: Attributes;
}

export interface PartResource {
  importId: string;
  /** What sets it apart from its parent's other parts, for its name. */
  label?: string;
  /** Absent where only the provider's read gives them. */
  arguments?: JsonObject;
  /** The arguments that are nested blocks. */
  blocks?: string[];
}

export interface ExclusiveList {
  type: string;
  /** The arguments that make it this item's list. */
  where: Record<string, string>;
  argument: string;
}

/** How a revert takes strays out, and an undo puts them back. */
export interface Removal<Api> {
  /** What the calls need beyond the part's own read, whose answer is `fields`. An undo finds it in `earlier`. */
  read?(api: Api, id: string, fields: Attributes): Promise<Attributes>;
  calls(request: RevertRequest): CloudCall[];
  /** For a stray that a scan reports even after its removal. */
  whenDone?: string;
  reads?: string[];
  writes: string[];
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

/** The kind, able to read and to revert these parts too. */
export function withRemovals(kind: Kind, parts: CloudPart[]): Kind {
  const isPart = (name: string): boolean => parts.some((part) => part.name === name);
  return {
    ...kind,
    fields: [
      ...parts.map((part) => ({ ...part, fixed: undefined })),
      ...kind.fields.filter(({ name }) => !isPart(name)),
    ],
    async get(api, id, state) {
      const live = await kind.get(api, id, state);
      for (const { read, removal } of live ? parts : []) {
        const fields = (await read?.(api, id, state)) ?? {};
        Object.assign(live!, fields, await removal!.read?.(api, id, fields));
      }
      return live;
    },
    revert(request, revert) {
      const want = Object.fromEntries(Object.entries(request.want).filter(([name]) => !isPart(name)));
      const changes = (...names: string[]): boolean => names.some((name) => name in want);
      if (Object.keys(want).length > 0) kind.revert?.({ ...request, want, changes }, revert);
      for (const { name, removal } of parts) if (request.changes(name)) revert.steps.push(...removal!.calls(request));
    },
  };
}
