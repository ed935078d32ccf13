import type { Survey, TaggedResource } from "../../listing";
import { failureOf } from "../../transport";
import type { Aws } from "../api";
import { hasOwnerTag, physicalIds } from "../ownership";
import { parseArn } from "../partition";
import { fromPairs, type Tags } from "../tags";
import { resourceAt } from "./arns";

async function tagsByArn(api: Aws): Promise<Map<string, Tags>> {
  const all = await api.all("tag", "GetResources", { ResourcesPerPage: 100 }, (page) => page.ResourceTagMappingList);
  return new Map(all.map(({ ResourceARN = "", Tags }) => [ResourceARN, fromPairs(Tags)]));
}

function taggedIn(api: Aws, index: Map<string, Tags>): TaggedResource[] {
  return [...index].flatMap(([arn, tags]) => {
    const resource = resourceAt(arn);
    // What another account shares can carry this one's tags.
    const isOwn = [api.account, ""].includes(parseArn(arn)?.account ?? "");
    return resource && isOwn && [api.region, ""].includes(resource.region) ? { ...resource, tags } : [];
  });
}

/** Rejects when CloudFormation cannot be asked, as all that it made would then seem unmanaged. */
export async function surveyAws(api: Aws): Promise<Survey> {
  const [index, deployed] = await Promise.all([tagsByArn(api).catch(failureOf), physicalIds(api)]);
  const wordsById = new Map<string, string[]>();
  for (const entry of deployed) {
    const [, word = "", id = ""] = /(\w+) (.*)$/s.exec(entry) ?? [];
    // A rule of a custom event bus is `bus|rule`.
    const name = id.replace("|", "/");
    wordsById.set(name, [...(wordsById.get(name) ?? []), word.toLowerCase()]);
  }
  return {
    tagged: index instanceof Map ? taggedIn(api, index) : index,
    isToolTagged: (arn) => index instanceof Map && hasOwnerTag(index.get(arn) ?? {}),
    // Names repeat across types, so the last word of CloudFormation's type must be in Terraform's: `Rule`, `Alias`.
    isDeployed: (type, names) =>
      names.some((name) =>
        wordsById.get(name)?.some((word) => name.startsWith("arn:") || type.replaceAll("_", "").includes(word)),
      ),
  };
}
