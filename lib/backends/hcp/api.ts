import { jsonOf, request, type Reply } from "../../base/http";
import { UserError } from "../../base/user-error";
import { STATE_LIMITS } from "../../terraform/state-error";
import type { BackendOf } from "../config";

export interface HcpResource<Attributes> {
  id: string;
  attributes: Attributes;
  relationships?: Record<string, { data?: unknown } | undefined>;
}

export interface HcpWorkspace {
  name: string;
  locked: boolean;
  "locked-reason"?: string | null;
  "tag-names"?: string[];
  "working-directory"?: string | null;
}

/** The parts of HCP Terraform's JSON:API that all its calls share. */
export class HcpApi {
  private readonly origin: string;

  constructor(private readonly backend: BackendOf<"hcp">) {
    this.origin = new URL(backend.config.endpoint ?? `https://${backend.config.hostname}`).origin;
  }

  /** `path` is relative to the API, or a link from a reply; the token goes only to the backend's own host. */
  send(path: string, body?: object): Promise<Reply> {
    const url = new URL(path, `${this.origin}/api/v2/`);
    const { token } = this.backend.secrets;
    if (!token) throw new UserError(`There is no token for ${this.backend.config.hostname}. Add a user or team token.`);
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/vnd.api+json" };
    const maxBytes = STATE_LIMITS.bytes;
    if (url.origin !== this.origin) return request(url, { maxBytes });
    return request(url, { headers, maxBytes, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  }

  async workspace(name: string): Promise<HcpResource<HcpWorkspace>> {
    const reply = await this.send(`${this.workspacesPath()}/${encodeURIComponent(name)}`);
    return this.parse<{ data: HcpResource<HcpWorkspace> }>(reply, `read the workspace ${name}`).data;
  }

  workspacesPath(): string {
    return `organizations/${encodeURIComponent(this.backend.config.organization)}/workspaces`;
  }

  async list<Attributes>(path: string, action: string, onPage?: () => void): Promise<HcpResource<Attributes>[]> {
    type Page = { data: HcpResource<Attributes>[]; meta?: { pagination?: { "next-page"?: number | null } } };
    const found: HcpResource<Attributes>[] = [];
    for (let number: number | null | undefined = 1; number;) {
      const query = new URLSearchParams({ "page[size]": "100", "page[number]": String(number) });
      const page: Page = this.parse<Page>(await this.send(`${path}?${query}`), action);
      onPage?.();
      found.push(...page.data);
      number = page.meta?.pagination?.["next-page"];
    }
    return found;
  }

  parse<T>(reply: Reply, action: string): T {
    if (reply.status !== 404) return jsonOf<T>(reply, action);
    const why = "it does not exist, or the token may not do this (HCP Terraform answers 404 to both)";
    throw new UserError(`Cannot ${action}: ${why}. Check the name, and use a user or team token.`, "not-found");
  }
}
