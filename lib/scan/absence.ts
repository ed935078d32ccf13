/** `missing` takes proof. These take the status back where a part of the proof is lacking. */
import type { Snapshot } from "../stack/types";
import type { Facts } from "./judge";
import type { ComparedResource } from "./types";

export function doubt({ result }: ComparedResource, why: string): void {
  Object.assign(result, { status: "unchecked", failed: true, reason: `It was not found, but ${why}.` });
}

/** With no ARN and no choice to go by, finding another of the provider's resources is what shows the account is right. */
export function doubtUnvouchedAbsences(resources: ComparedResource[], facts: Facts[]): void {
  const reads = facts.map(({ read }) => ("link" in read ? read : undefined));
  const proven = new Set(reads.filter((read) => read?.reading.status === "found").map((read) => read!.link));
  for (const [index, read] of reads.entries()) {
    if (!read || resources[index]!.result.status !== "missing" || read.link.isVouched || proven.has(read.link))
      continue;
    // Bucket names are shared by all accounts, so anyone is told truly that one does not exist.
    if (read.kind.type.startsWith("aws_s3_bucket")) continue;
    doubt(resources[index]!, `nothing shows that ${read.link.account} is its account. Choose the stack's account`);
  }
}

/** An apply that is under way deletes and creates things that the state does not show yet. */
export async function doubtAbsencesIfStale(resources: ComparedResource[], snapshot: Snapshot): Promise<void> {
  const missing = resources.filter(({ result }) => result.status === "missing");
  const why = missing.length > 0 && (await snapshot.whyStale());
  if (why) for (const resource of missing) doubt(resource, `${why}. Scan again`);
}
