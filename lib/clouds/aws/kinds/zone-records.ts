/** Which of a zone's records Route 53 or a known controller made. */
import { strings, text, type Attributes } from "../../../drift/attributes";

/** external-dns marks each record with a text record: of the same name, or with the type or a prefix before it. */
function externalDnsNames(records: Attributes[]): Set<string> {
  const marks = records.filter(isExternalDnsMark).map(({ fqdn }) => text(fqdn));
  return new Set(
    marks.flatMap((name) => [
      name,
      name.replace(/^([^.]*?[-_])?(a|aaaa|cname|ns|mx|srv)-/, ""),
      name.replace(/^_[^.]*\./, ""),
    ]),
  );
}

function isExternalDnsMark({ type, records }: Attributes): boolean {
  return type === "TXT" && strings(records).some((value) => value.startsWith("heritage=external-dns"));
}

export function usersRecords(records: Attributes[]): Attributes[] {
  const apex = records.find(({ type }) => type === "SOA")?.fqdn;
  const marked = externalDnsNames(records);
  return records.filter((record) => {
    const [name, type] = [text(record.fqdn), text(record.type)];
    if (type === "SOA" || (type === "NS" && name === apex) || isExternalDnsMark(record)) return false;
    if (["A", "AAAA", "CNAME"].includes(type) && marked.has(name)) return false;
    if (type === "TXT" && name.startsWith("_acme-challenge.")) return false;
    return !(type === "CNAME" && strings(record.records).some((value) => /\.acm-validations\.aws\.?$/.test(value)));
  });
}
