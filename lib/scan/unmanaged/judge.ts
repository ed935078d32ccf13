/** Decides whether what the provider or the tags led to is unmanaged. Only what no state names is read. */
import type { ListingRules, Survey } from "../../clouds";
import { type Attributes, record, text } from "../../drift/attributes";
import { type Candidate, holderOf } from "./candidate";
import { type Lister, missOf } from "./lister";
import type { Managed } from "./managed";

export interface Judging {
  account: string;
  rules: ListingRules;
  managed: Managed;
  survey: Survey;
  lister?: Lister;
}

const MAY_BE_GONE = "Only the tagging API shows it, and that may list a resource for a while after it is deleted.";

export async function judge(found: Omit<Candidate, "standing">, judging: Judging): Promise<Candidate> {
  const { type, region, id, identity, importAs, arn, tags = {} } = found;
  const { account, rules, managed, survey, lister } = judging;
  const { revision, builtInNames, isBuiltIn } = rules.types[type] ?? {};
  const as = (standing: Candidate["standing"], more?: Partial<Candidate>): Candidate => ({
    ...found,
    standing,
    ...more,
  });

  const isManaged = identity
    ? managed.hasIdentity(type, region, identity, revision)
    : managed.hasArn(arn!) || (!importAs && managed.mentions(arn!, region));
  if (isManaged || managed.hasId(type, region, id)) return as("managed");
  if (builtInNames?.test(id) || survey.isDeployed(type, [id])) return as("built-in");

  // A part's id begins with its parent's or with a bus's, which says nothing of who made it.
  const isPart = holderOf(as("unmanaged")) !== undefined;
  if (rules.isForeign(found.parent ? "" : id, tags)) return as("built-in");
  if (isPart && identity && !isBuiltIn) return as("unmanaged");
  if (!importAs || !lister)
    return Object.keys(tags).length > 0 ? as("unmanaged", { notes: [MAY_BE_GONE] }) : as("built-in");

  const { live, error } = await lister.read(type, identity ? { identity } : { id: importAs.id! });
  if (error && !rules.absent.test(error)) {
    const notes = [`It could not be read, so a service may have made it. ${missOf(error).reason}`];
    return as("unmanaged", { notes: arn ? [...notes, MAY_BE_GONE] : notes });
  }
  if (!live) return as("built-in");
  // Some parts have their parent's ARN as their own.
  const ownArn = isPart ? "" : text(live.arn);
  if ((ownArn && managed.hasArn(ownArn)) || managed.hasId(type, region, text(live.id))) return as("managed");
  const liveTags = { ...tags, ...record(live.tags), ...record(live.tags_all) };
  const isForeign =
    isBuiltIn?.(live, account) ||
    rules.isForeign("", liveTags) ||
    (!isPart && survey.isDeployed(type, [text(live.id), ownArn])) ||
    survey.isToolTagged(ownArn);
  return isForeign ? as("built-in") : as("unmanaged", isPart ? {} : { name: nameIn(live) || found.name });
}

function nameIn(live: Attributes): string {
  return record(live.tags).Name ?? text(live.name);
}
