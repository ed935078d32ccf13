/** Finds the resources that no kind lists in the cloud's own index. */
import { currentSignal } from "../../base/cancel";
import { getOrAdd } from "../../base/maps";
import { cloudModule, type CloudSession, type IndexedResource } from "../../clouds";
import { failureOf } from "../../clouds/transport";
import type { ClaimIndex } from "../../stack/ownership";
import type { Candidate } from "./candidate";
import { logFailure } from "./full-search";
import type { SearchLog } from "./search-log";

export interface IndexSearch {
  session: CloudSession;
  account: string;
  claims: ClaimIndex;
  notBefore: number;
  log: SearchLog;
}

export async function searchIndex({ session, account, claims, notBefore, log }: IndexSearch): Promise<Candidate[]> {
  const { name, types, limit } = cloudModule(session.cloud).index!;
  const { resources, failure } = await session.readIndex({ notBefore });
  if (failure) logFailure(log, "*", "", failure);
  else {
    log.index = { name, types };
    log.miss("*", "", "not-listable", limit);
  }

  const judged = new Map<IndexedResource, Promise<Candidate>>();
  const judgeOnce = (resource: IndexedResource): Promise<Candidate> =>
    getOrAdd(judged, resource, () => judge(resource));

  async function judge(resource: IndexedResource): Promise<Candidate> {
    const { type, region, id, importId, names } = resource;
    const parent = resource.parent && (await judgeOnce(resource.parent));
    const found = { type, region, id, name: resource.name, parent, ...(importId && { importAs: { id: importId } }) };
    if (claims.hasName(names) || claims.on(type, id, account, region).length > 0)
      return { ...found, standing: "managed" };
    if (parent?.standing === "built-in") return { ...found, standing: "built-in" };
    try {
      return { ...found, standing: (await resource.exists()) ? "unmanaged" : "built-in" };
    } catch (error) {
      currentSignal()?.throwIfAborted();
      const note = `Only ${name} shows it, and that may list a resource for a while after it is deleted.`;
      return { ...found, standing: "unmanaged", notes: [`${note} ${failureOf(error).reason}`] };
    }
  }

  return Promise.all(resources.map(judgeOnce));
}
