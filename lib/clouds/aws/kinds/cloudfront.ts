import type { DistributionConfig } from "@aws-sdk/client-cloudfront";
import type { JsonObject } from "../../../base/json";
import { at, blocks, compact, strings, text, type Attributes } from "../../../drift/attributes";
import { awsKind } from "../define";
import { mapped, plain, type MappedField } from "../mapping";
import { changedParameters, setting, step, until } from "../steps";
import { fromPairs, tagCalls, toPairs } from "../tags";

const SETTINGS: MappedField<DistributionConfig>[] = [
  { name: "enabled", api: "Enabled" },
  { name: "comment", api: "Comment", default: "" },
  { name: "price_class", api: "PriceClass", default: "PriceClass_All" },
  { name: "default_root_object", api: "DefaultRootObject", default: "" },
  { name: "web_acl_id", api: "WebACLId", default: "" },
  { name: "is_ipv6_enabled", api: "IsIPV6Enabled", default: false },
];

const PROTOCOL = "default_cache_behavior.viewer_protocol_policy";

export const distribution = awsKind({
  type: "aws_cloudfront_distribution",
  service: "cloudfront",
  global: true,
  displayName: (live) => strings(live.aliases)[0] ?? text(live.comment),
  fields: [
    ...SETTINGS,
    {
      name: "aliases",
      rule: "set",
      default: [],
      take: (names) => (names == null ? undefined : strings(names).map((name) => name.toLowerCase())),
    },
    { name: PROTOCOL },
    {
      name: "origin",
      rule: "set",
      reshaped: true,
      take: (origins) =>
        origins == null
          ? undefined
          : blocks(origins).map(({ origin_id, domain_name, origin_path }) =>
              compact({ origin_id, domain_name: text(domain_name).toLowerCase(), origin_path }),
            ),
      fixed: "an origin has settings that Suture does not read. Apply it with Terraform",
    },
  ],
  tagging: {
    read: async (api, live) =>
      fromPairs((await api.call("cloudfront", "ListTagsForResource", { Resource: text(live.arn) })).Tags?.Items),
    write: tagCalls(
      ({ live }, tags, summary) =>
        step("cloudfront", "TagResource", { Resource: live.arn, Tags: { Items: toPairs(tags) } }, summary),
      ({ live }, Items, summary) =>
        step("cloudfront", "UntagResource", { Resource: live.arn, TagKeys: { Items } }, summary),
    ),
    permissions: { read: ["ListTagsForResource"], write: ["TagResource", "UntagResource"] },
  },
  listsNamesOnly: true,
  list: (api) =>
    api.pages("cloudfront", "ListDistributions", {}, (page) =>
      page.DistributionList?.Items?.map((raw): Attributes => ({
        id: raw.Id,
        arn: raw.ARN,
        comment: raw.Comment,
        aliases: raw.Aliases?.Items,
      })),
    ),
  async get(api, Id) {
    const reply = await api.find("cloudfront", "GetDistribution", { Id });
    const config = reply?.Distribution?.DistributionConfig;
    if (!config) return undefined;
    return {
      ...mapped(SETTINGS, config),
      id: Id,
      arn: reply.Distribution?.ARN,
      etag: reply.ETag,
      aliases: config.Aliases?.Items ?? [],
      default_cache_behavior: [compact({ viewer_protocol_policy: config.DefaultCacheBehavior?.ViewerProtocolPolicy })],
      origin: (config.Origins?.Items ?? []).map((raw) =>
        compact({ origin_id: raw.Id, domain_name: raw.DomainName, origin_path: raw.OriginPath }),
      ),
      raw: plain(config),
    };
  },
  revert(request, { steps }) {
    const { id: Id, live, value } = request;
    const raw = live.raw as JsonObject;
    const aliases = strings(value("aliases"));
    const DistributionConfig = {
      ...raw,
      ...changedParameters(SETTINGS, request),
      Aliases: { Quantity: aliases.length, ...compact({ Items: aliases }) },
      DefaultCacheBehavior: { ...(raw.DefaultCacheBehavior as JsonObject), ViewerProtocolPolicy: value(PROTOCOL) },
      // Custom origin headers are often shared secrets.
      Origins: request.secret("origins", at(live, "raw.Origins") ?? null),
    };
    steps.push(
      step("cloudfront", "UpdateDistribution", { Id, IfMatch: live.etag, DistributionConfig }, setting(request)),
      until(
        step("cloudfront", "GetDistribution", { Id }, "Wait until it is deployed"),
        "Distribution.Status",
        ["Deployed"],
        3600,
      ),
    );
  },
  inventory: true,
  cloudFormationType: "AWS::CloudFront::Distribution",
  reads: ["ListDistributions", "GetDistribution"],
  writes: ["UpdateDistribution"],
  deletedBy: ["DeleteDistribution"],
  notCompared: "cache behaviours beyond the default's protocol, origin settings, certificate, restrictions, logging",
});
