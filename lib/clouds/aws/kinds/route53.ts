import type { HostedZone, ResourceRecordSet } from "@aws-sdk/client-route-53";
import { isBlank, type Json, type JsonObject } from "../../../base/json";
import { block, compact, lastSegment, strings, text, type Attributes } from "../../../drift/attributes";
import { cannotWrite } from "../../adopt";
import { awsKind } from "../define";
import { plain } from "../mapping";
import { setting, step } from "../steps";
import { fromPairs, tagCalls, toPairs } from "../tags";
import { usersRecords } from "./zone-records";

/** Route 53 answers in lower case, with a final dot, and with `*` as `\052`. */
function dnsName(name: Json | undefined): string {
  const unescaped = text(name).replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)));
  return unescaped.toLowerCase().replace(/\.$/, "");
}

const shapeZone = (raw: HostedZone): Attributes => ({
  id: lastSegment(raw.Id),
  name: dnsName(raw.Name),
  comment: raw.Config?.Comment ?? "",
  private: raw.Config?.PrivateZone,
  linked_service: raw.LinkedService?.ServicePrincipal,
});

const ResourceType = "hostedzone";

export const zone = awsKind({
  type: "aws_route53_zone",
  service: "route53",
  global: true,
  displayName: (live) => text(live.name),
  fields: [{ name: "comment", default: "Managed by Terraform" }],
  tagging: {
    read: async (api, live) =>
      fromPairs(
        (await api.call("route53", "ListTagsForResource", { ResourceType, ResourceId: text(live.id) })).ResourceTagSet
          ?.Tags,
      ),
    write: tagCalls(
      ({ id }, tags, summary) =>
        step("route53", "ChangeTagsForResource", { ResourceType, ResourceId: id, AddTags: toPairs(tags) }, summary),
      ({ id }, RemoveTagKeys, summary) =>
        step("route53", "ChangeTagsForResource", { ResourceType, ResourceId: id, RemoveTagKeys }, summary),
    ),
    permissions: { read: ["ListTagsForResource"], write: ["ChangeTagsForResource"] },
  },
  list: (api) => api.pages("route53", "ListHostedZones", {}, (page) => page.HostedZones?.map(shapeZone)),
  get: (api, Id) =>
    api.find("route53", "GetHostedZone", { Id }).then((reply) => reply?.HostedZone && shapeZone(reply.HostedZone)),
  revert: ({ id, value }, { steps }) =>
    void steps.push(
      step("route53", "UpdateHostedZoneComment", { Id: id, Comment: value("comment") }, "Set the comment"),
    ),
  inventory: true,
  foreign: (live) => !isBlank(live.linked_service),
  cloudFormationType: "AWS::Route53::HostedZone",
  adopt: {
    arguments: ["name"],
    finish(body, live) {
      if (live.private) throw cannotWrite("the VPCs of a private zone");
      return { ...body, $ignore: isBlank(live.comment) ? ["force_destroy", "comment"] : ["force_destroy"] };
    },
  },
  reads: ["ListHostedZones", "GetHostedZone"],
  writes: ["UpdateHostedZoneComment"],
  deletedBy: ["DeleteHostedZone"],
  notCompared: "VPC associations",
});

export const recordId = (
  zoneId: Json | undefined,
  name: Json | undefined,
  type: Json | undefined,
  set: Json | undefined,
): string => [lastSegment(zoneId), dnsName(name), text(type), text(set)].filter(Boolean).join("_");

/** Terraform leaves out the outer quotes of text records. */
const isText = (type: unknown) => type === "TXT" || type === "SPF";

const shapeRecord = (zoneId: string, raw: ResourceRecordSet): Attributes => ({
  zone_id: zoneId,
  fqdn: dnsName(raw.Name),
  type: raw.Type,
  set_identifier: raw.SetIdentifier,
  ttl: raw.TTL,
  records: (raw.ResourceRecords ?? []).map(({ Value = "" }) =>
    isText(raw.Type) ? Value.replace(/^"(.*)"$/s, "$1") : Value,
  ),
  alias: block(raw.AliasTarget, (alias) => ({
    name: alias.DNSName,
    zone_id: alias.HostedZoneId,
    evaluate_target_health: alias.EvaluateTargetHealth,
  })),
  weighted_routing_policy: block(raw.Weight, (weight) => ({ weight })),
  raw: plain(raw),
});

const isAlias = (state: Attributes) => !isBlank(state.alias);

export const record = awsKind({
  type: "aws_route53_record",
  service: "route53",
  global: true,
  identify: (own) => recordId(own.zone_id, own.fqdn || own.name, own.type, own.set_identifier),
  fields: [
    { name: "records", rule: "set", when: (state) => !isAlias(state) },
    { name: "ttl", when: (state) => !isAlias(state) },
    {
      name: "alias.name",
      when: isAlias,
      take: (name) => (name == null ? undefined : dnsName(name)),
    },
    { name: "alias.zone_id", when: isAlias },
    { name: "alias.evaluate_target_health", when: isAlias },
    { name: "weighted_routing_policy.weight", when: (state) => !isBlank(state.weighted_routing_policy) },
  ],
  async get(api, id, state) {
    const HostedZoneId = id.split("_")[0]!;
    const idOf = (raw: ResourceRecordSet) => recordId(HostedZoneId, raw.Name, raw.Type, raw.SetIdentifier);
    const all = async () =>
      (await api.all("route53", "ListResourceRecordSets", { HostedZoneId }, (page) => page.ResourceRecordSets)).map(
        (raw) => [idOf(raw), raw] as const,
      );
    const listed = await api.indexed(`records ${HostedZoneId}`, id, all);
    if (listed) return shapeRecord(HostedZoneId, listed);
    const StartRecordName = `${dnsName(state.fqdn || state.name).replace("*", "\\052")}.`;
    const near = await api.find("route53", "ListResourceRecordSets", { HostedZoneId, StartRecordName, MaxItems: 100 });
    // Route 53 orders names in a way of its own, so only the whole zone proves an absence.
    const raw = near && (near.ResourceRecordSets?.find((one) => idOf(one) === id) ?? new Map(await all()).get(id));
    return raw && shapeRecord(HostedZoneId, raw);
  },
  revert(request, { steps }) {
    const { live, state, value, changes } = request;
    if (isAlias(live) !== isAlias(state))
      request.refuse("It changed between an alias and a plain record. Apply it with Terraform.");
    const raw = live.raw as JsonObject;
    const target = isAlias(live)
      ? {
          AliasTarget: compact({
            DNSName: changes("alias.name") ? value("alias.name") : (raw.AliasTarget as JsonObject).DNSName,
            HostedZoneId: value("alias.zone_id"),
            EvaluateTargetHealth: value("alias.evaluate_target_health"),
          }),
        }
      : {
          TTL: value("ttl"),
          ResourceRecords: strings(value("records")).map((one) => ({ Value: isText(live.type) ? `"${one}"` : one })),
        };
    const ResourceRecordSet = { ...raw, ...target, Weight: value("weighted_routing_policy.weight") };
    const ChangeBatch = { Changes: [{ Action: "UPSERT", ResourceRecordSet }] };
    steps.push(
      step("route53", "ChangeResourceRecordSets", { HostedZoneId: live.zone_id, ChangeBatch }, setting(request)),
    );
  },
  displayName: (live) => [live.fqdn, live.type, live.set_identifier].map(text).join(" ").trim(),
  within: {
    type: zone.type,
    async list(api, HostedZoneId) {
      const all = await api.all("route53", "ListResourceRecordSets", { HostedZoneId }, (it) => it.ResourceRecordSets);
      return usersRecords(all.map((raw) => shapeRecord(HostedZoneId, raw)));
    },
  },
  reads: ["ListResourceRecordSets"],
  writes: ["ChangeResourceRecordSets"],
  deletedBy: ["ChangeResourceRecordSets"],
  eventMarks: (state) => [`"${dnsName(state.fqdn || state.name)}`, `"${text(state.type)}"`],
  notCompared: "routing policies other than weight, health check",
});
