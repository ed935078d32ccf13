import type { Environment } from "../../base/environment";
import type { Json } from "../../base/json";
import { UserError } from "../../base/user-error";
import { at } from "../../drift/attributes";

/** A `backend` or `cloud` block's known settings, with any `-backend-config` merged in. */
export interface BackendSettings {
  type: string;
  config: Record<string, Json>;
}

/** Reads a block as Terraform does: a setting, else its environment variables. `-backend-config` gives only strings. */
export class BlockSettings {
  constructor(
    private readonly block: BackendSettings,
    readonly env: Environment,
  ) {}

  /** `path` is dotted for a nested block. */
  value(path: string): Json | undefined {
    return at(this.block.config, path);
  }

  text(path: string, ...variables: string[]): string | undefined {
    const given = [this.value(path), ...variables.map((name) => this.env[name])];
    return given.find((value) => value !== undefined && value !== "" && typeof value !== "object")?.toString();
  }

  /** Undefined when nothing says, which is not the same as an explicit false. */
  flag(path: string, ...variables: string[]): boolean | undefined {
    const text = this.text(path, ...variables);
    return text === undefined ? undefined : /^(true|1)$/i.test(text);
  }

  required(path: string, ...variables: string[]): string {
    const value = this.text(path, ...variables);
    if (value !== undefined) return value;
    const ways = [`pass --backend-config ${path}=…`, ...variables.slice(0, 1).map((name) => `set ${name}`)];
    throw new UserError(
      `The ${this.block.type} backend has no "${path}". Add it to the block, or ${ways.join(", or ")}.`,
    );
  }

  tags(path: string): Record<string, string> | undefined {
    const value = this.value(path);
    if (typeof value !== "object" || value === null) return undefined;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, String(item)]));
  }
}
