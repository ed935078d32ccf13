/** Evaluation in reverse: from a value that a body should have, to the places in the code that could give it. */
import type { Json } from "../../base/json";
import type { Range, ValuePath } from "./types";

/** One change to a body's value. The path may lead on into a text that holds JSON. */
export interface Wish {
  path: ValuePath;
  /** Null unsets an argument, and removes a key, an item or a block. */
  value: Json;
  /** `value` is one more member of the list, or one more of the blocks, at `path`. */
  adds?: "item" | "block";
  /** The path starts in a list of objects that may be written as blocks, such as a group's `ingress`. */
  isAttributeAsBlocks?: boolean;
}

export type Action =
  /** The expression at `range` becomes the value, or the text that `around` makes of the two. */
  | { action: "replace"; around?: (value: string, old: string) => string }
  /** The block or object at `range` gains `name`. An empty range stands for a file's top level. */
  | { action: "set"; name: string; around?: (value: string) => string }
  /** The list at `range` gains an item. */
  | { action: "append" }
  /** The attribute, key or item whose value is at `range` goes. */
  | { action: "remove" }
  /** `range` is the parent, or one of its blocks of that name. */
  | { action: "add-block" | "remove-block"; name: string }
  /** `range` is a text, number or boolean in a YAML file. */
  | { action: "replace-yaml" }
  /** `range` is a string, or a whole file, that holds JSON. */
  | { action: "document"; wish: Wish; isFile: boolean; isTemplate: boolean };

export type Rewrite = Action & {
  range: Range;
  value: Json;
  /** The name of the resource's argument that takes the value. */
  argument: string;
  /** The module instance whose names can be used there. Absent where only constants can be written. */
  scope?: string;
  /** It is in a module's code, and not in what calls the module. */
  isInModule: boolean;
  /** The variable whose default it changes. */
  defaultOf?: string;
  /** The variable or local that the expression stops following. */
  overrides?: string;
};

/** Rewrites that go together. It is only a guess until the edited code has been evaluated. */
export type Way = Rewrite[];

export interface WayOptions {
  /** The stack's own variable file, which can take a variable that is left to its default. */
  variableFile?: string;
}
