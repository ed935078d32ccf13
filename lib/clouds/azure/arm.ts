/** Reads of one subscription, for parts, the index and changes. */
import type { JsonObject } from "../../base/json";
import { blocks, text } from "../../drift/attributes";
import type { Account } from "../account";
import type { Memo } from "../driver";
import { orAbsent } from "../rest";
import { CloudError, createTransport } from "../transport";
import { type AzureClient, azureClient } from "./client";

export const MANAGEMENT = "management";

export class Arm {
  constructor(
    private readonly client: AzureClient,
    private readonly memo: Memo,
    private readonly subscriptionId: string | undefined,
  ) {}

  get subscription(): string {
    if (this.subscriptionId) return this.subscriptionId;
    throw new CloudError("The Azure account names no subscription. Add one, or set ARM_SUBSCRIPTION_ID.", "error");
  }

  get(target: string): Promise<JsonObject> {
    return this.memo(target, () => this.client.rest.send({ service: MANAGEMENT, method: "GET", path: target }));
  }

  find(target: string): Promise<JsonObject | undefined> {
    return orAbsent(this.get(target));
  }

  /** Only the path of a `nextLink` is followed, so the token never goes to another host. */
  async list(target: string): Promise<JsonObject[]> {
    const found: JsonObject[] = [];
    const seen = new Set<string>();
    for (let next: string | undefined = target; next && !seen.has(next);) {
      seen.add(next);
      const page = await this.get(next);
      found.push(...blocks(page.value));
      const link = URL.parse(text(page.nextLink));
      next = link ? link.pathname.slice(1) + link.search : undefined;
    }
    return found;
  }

  /** Resource Graph gives further pages only of a query that keeps `id` and has no limit. */
  async query(query: string): Promise<JsonObject[]> {
    const rows: JsonObject[] = [];
    const seen = new Set<string>();
    for (let $skipToken = ""; !seen.has($skipToken);) {
      seen.add($skipToken);
      const options = { resultFormat: "objectArray", $top: 1000, ...($skipToken && { $skipToken }) };
      const page = await this.client.graph.send({
        service: MANAGEMENT,
        method: "POST",
        path: "providers/Microsoft.ResourceGraph/resources?api-version=2022-10-01",
        body: { subscriptions: [this.subscription], query, options },
        isRead: true,
      });
      rows.push(...blocks(page.data));
      $skipToken = text(page.$skipToken);
      if (!$skipToken && text(page.resultTruncated) === "true")
        throw new CloudError("Resource Graph gave only a part of its answer.", "error");
    }
    return rows;
  }
}

/** For reads outside a scan, which share no reply. */
export function openArm(account: Account, subscriptionId?: string): Arm {
  return new Arm(azureClient(account, "read", createTransport({})), (_, load) => load(), subscriptionId);
}
