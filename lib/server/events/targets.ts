/** What a `Reread` is of: a resource's address, a service in a region, or the whole stack. */
export const WHOLE_STACK = "*";

export interface ServiceTarget {
  /** As events name it. */
  service: string;
  /** Empty for every region. */
  region: string;
}

/** No address or CRN starts with this. */
const SERVICE = "* ";

export function serviceTarget({ service, region }: ServiceTarget): string {
  return `${SERVICE}${service} ${region}`;
}

export function serviceIn(target: string): ServiceTarget | undefined {
  if (!target.startsWith(SERVICE)) return undefined;
  const [service = "", region = ""] = target.slice(SERVICE.length).split(" ");
  return { service, region };
}

export function isAddress(target: string): boolean {
  return !target.startsWith(WHOLE_STACK);
}
