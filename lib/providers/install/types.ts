import type { Environment } from "../../base/environment";
import type { InstalledProvider, ProviderPool } from "../types";

/** What a stack's code and state say about the provider that it needs. None of it is trusted. */
export interface ProviderRequest {
  /** As the state names it: `registry.terraform.io/hashicorp/aws`. */
  source: string;
  /** The lock file's entry. Its `source` may name the other public registry, whose builds have other hashes. */
  locked?: { source: string; version: string; hashes: string[] };
  /** A version must meet all of them. */
  constraints: string[];
  /** The state's managed types: the highest schema version of each, and the names of its attributes. */
  types: Record<string, { schemaVersion: number; attributes: string[] }>;
  /** The root of the scanned working copy, when the code is read from one. */
  checkout?: string;
}

export interface InstallProgress {
  source: string;
  version: string;
  receivedBytes: number;
  totalBytes?: number;
  /** The last report of a download, whether it worked or not. */
  done: boolean;
}

export interface InstallerOptions {
  cacheDir: string;
  /** Says where Terraform's CLI configuration, plugin cache and registry tokens are. */
  env: Environment;
  /** Sources that may run besides the default ones: `namespace/type` or `namespace/*`, with a host or without. */
  allowed?: string[];
  onProgress?: (progress: InstallProgress) => void;
  schemaOf: ProviderPool["schema"];
}

export interface ProviderInstaller {
  /** Rejects with a `UserError` that says why and what to do, or with the signal's reason. */
  install(request: ProviderRequest, signal?: AbortSignal): Promise<InstalledProvider>;
}

/** A package of one version for this platform, at one place. */
export type PackageLocation =
  /** `unpackedFrom` is set in our own cache: the hashes that it had when it arrived. */
  | { kind: "folder"; path: string; unpackedFrom?: { zh: string; h1: string } }
  | { kind: "zip"; path: string }
  /** The download must match one of `hashes`, if there are any. */
  | { kind: "download"; url: URL; headers: Record<string, string>; hashes: string[] };

/** Our cache, a mirror, the plugin cache or a registry, as it serves one provider. */
export interface PackageSource {
  /** Absent for a folder on this machine. */
  host?: string;
  versions(): Promise<string[]>;
  find(version: string): Promise<PackageLocation[]>;
}
