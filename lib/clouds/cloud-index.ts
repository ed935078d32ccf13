/** A cloud's own list of everything in an account, such as Cloud Asset Inventory, as a source of unmanaged resources. */
import type { Attributes } from "../drift/attributes";
import type { Failure } from "./kind";

/** Stands for the type in a claim on a name in a cloud's index. Such a name holds its account. */
export const INDEX_NAME = "*";

/** A resource in the index that neither the cloud nor another tool made. */
export interface IndexedResource {
  /** Without `importId`, it may be the cloud's own word for the type. It holds no colon. */
  type: string;
  /** As its CRN has it. The command line's Adopt imports by this. */
  id: string;
  /** "" for a global one. */
  region: string;
  name: string;
  importId?: string;
  /** All that it is known by. It is managed when `namesOf` gives one of them for an instance of any state. */
  names: string[];
  /** Another of the same listing. While that is unmanaged, this is shown as a part of it. */
  parent?: IndexedResource;
  /** Asks its own service, since an index lags. Only unmanaged ones are asked. Rejects when it cannot tell. */
  exists(): Promise<boolean>;
}

export interface IndexListing {
  resources: IndexedResource[];
  /** With a failure, there may be more than `resources`. */
  failure?: Failure;
}

export interface IndexRules {
  /** As a sentence names it: `Cloud Asset Inventory`. */
  name: string;
  /** The types that it is searched for, in every region. A `*` ends a prefix. Those that a kind lists are left out. */
  types: string[];
  /** Why no other type is searched. */
  limit: string;
  /** What an instance is known by, from its state, its live attributes or an import's `id` alone. Never a secret. */
  namesOf(type: string, attributes: Attributes): string[];
}
