export type ResourceStatus = "in-sync" | "drift" | "missing" | "adopted" | "unchecked";

export interface FieldDiff {
  /** The builder's method. */
  field: string;
  declared: unknown;
  live: unknown;
}

export interface ResourceDiff {
  /** The class property. */
  prop: string;
  /** The name given to the builder. */
  resource: string;
  status: ResourceStatus;
  /** Empty unless the status is `drift`. */
  changes: FieldDiff[];
  /** Why it, or one of its fields, could not be read. */
  reason?: string;
}

export interface StackDiff {
  stackName: string;
  resources: ResourceDiff[];
  /** Something has drifted or is missing. What is `unchecked` does not count. */
  hasDrift: boolean;
}

/** Whatever is left out comes from the vendor's usual variables. */
export interface Credentials {
  /** DigitalOcean's. */
  token?: string;
  digitalocean?: { token?: string; endpoint?: string };
  /** `tokenId` reads `suture@pve!read`; `ca` is PEM text. */
  proxmox?: { url?: string; tokenId?: string; tokenSecret?: string; ca?: string };
  aws?: {
    region?: string;
    profile?: string;
    accessKeyId?: string;
    secretAccessKey?: string;
    sessionToken?: string;
    endpoint?: string;
  };
  /** Also Firebase's. `key` is the text of a service account's key file, and `token` an access token. */
  gcp?: { project?: string; region?: string; key?: string; token?: string; endpoint?: string };
}

export interface Where {
  /** Defaults to the stack's. */
  region?: string;
}
