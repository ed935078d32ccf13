import type { Action, RuleCondition } from "@aws-sdk/client-elastic-load-balancing-v2";
import { isBlank, type Json, type JsonObject } from "../../../base/json";
import { at, block, blocks, compact, isTrue, strings, text, type Attributes } from "../../../drift/attributes";
import type { Field } from "../../../drift/field";
import { canonical } from "../../../drift/rules";
import type { RevertRequest } from "../../revert";
import { awsKind } from "../define";
import { unsetIfEmpty, upperCase } from "../mapping";
import { changedParameters, setting, step } from "../steps";
import { ELB, ELB_TAGGING } from "./load-balancers";

const REDIRECT_DEFAULTS = {
  host: "#{host}",
  path: "/#{path}",
  port: "#{port}",
  protocol: "#{protocol}",
  query: "#{query}",
  status_code: "",
};
const FIXED_RESPONSE = ["content_type", "message_body", "status_code"];

const pascal = (name: string) => name.replace(/(^|_)(\w)/g, (_, __, letter: string) => letter.toUpperCase());
const sorted = <T extends Json>(list: T[]) => list.toSorted((a, b) => canonical(a).localeCompare(canonical(b), "en"));
const renamed = (from: object | undefined, names: string[], key: (name: string) => [string, string]) =>
  compact(Object.fromEntries(names.map(key).map(([to, source]) => [to, (from as Attributes | undefined)?.[source]])));

/** One spelling of an action. Of an authentication step only the type is kept: it holds a client secret. */
function normaliseAction(action: JsonObject): JsonObject {
  const type = text(action.type).toLowerCase();
  if (type === "redirect") {
    const members = Object.entries(REDIRECT_DEFAULTS).map(([name, usual]) => [
      name,
      at(action, `redirect.${name}`) ?? usual,
    ]);
    return { type, redirect: compact(Object.fromEntries(members)) };
  }
  if (type === "fixed-response")
    return { type, fixed_response: renamed(blocks(action.fixed_response)[0], FIXED_RESPONSE, (name) => [name, name]) };
  if (type !== "forward") return { type };
  const groups = blocks(at(action, "forward.target_group")).map(({ arn, weight }) => ({
    arn: text(arn),
    weight: Number(weight ?? 1),
  }));
  if (groups.length < 2) return { type, target_group_arn: text(action.target_group_arn) || (groups[0]?.arn ?? "") };
  const sticky = isTrue(at(action, "forward.stickiness.enabled"));
  return compact({
    type,
    target_groups: sorted(groups),
    sticky_seconds: sticky ? at(action, "forward.stickiness.duration") : null,
  });
}

const actionsField = (name: string, api: string): Field => ({
  name,
  api,
  reshaped: true,
  take: (actions) =>
    actions == null
      ? undefined
      : blocks(actions)
          .map((action, index) => ({ action, order: Number(action.order) || index + 1 }))
          .sort((a, b) => a.order - b.order)
          .map(({ action }) => normaliseAction(action)),
});

const fromApiName = (name: string): [string, string] => [name, pascal(name)];
const toApiName = (name: string): [string, string] => [pascal(name), name];

const shapeAction = (raw: Action): JsonObject =>
  compact({
    type: raw.Type,
    order: raw.Order,
    target_group_arn: raw.TargetGroupArn,
    forward: block(raw.ForwardConfig, ({ TargetGroups = [], TargetGroupStickinessConfig: sticky }) => ({
      target_group: TargetGroups.map((group) => compact({ arn: group.TargetGroupArn, weight: group.Weight })),
      stickiness: block(sticky, (one) => ({ enabled: one.Enabled, duration: one.DurationSeconds })),
    })),
    redirect: block(raw.RedirectConfig, (one) => renamed(one, Object.keys(REDIRECT_DEFAULTS), fromApiName)).map(
      (one) => ({ query: "", ...one }),
    ),
    fixed_response: block(raw.FixedResponseConfig, (one) => renamed(one, FIXED_RESPONSE, fromApiName)),
  });

function actionsForApi({ value, refuse }: RevertRequest, field: string): JsonObject[] {
  return blocks(value(field)).map((action, index) => {
    if (!["forward", "redirect", "fixed-response"].includes(text(action.type))) {
      refuse("Its authentication step holds settings that Suture does not read. Apply it with Terraform.");
    }
    const TargetGroups = blocks(action.target_groups).map(({ arn, weight }) =>
      compact({ TargetGroupArn: arn, Weight: weight }),
    );
    const TargetGroupStickinessConfig = action.sticky_seconds
      ? { Enabled: true, DurationSeconds: Number(action.sticky_seconds) }
      : null;
    const redirect = blocks(action.redirect)[0];
    const asText = (members: JsonObject) =>
      Object.fromEntries(Object.entries(members).map(([name, member]) => [name, text(member)]));
    return compact({
      Type: action.type,
      Order: index + 1,
      TargetGroupArn: action.target_group_arn,
      ForwardConfig: compact({ TargetGroups, TargetGroupStickinessConfig }),
      RedirectConfig:
        redirect && asText({ Query: "", ...renamed(redirect, Object.keys(REDIRECT_DEFAULTS), toApiName) }),
      FixedResponseConfig: asText(renamed(blocks(action.fixed_response)[0], FIXED_RESPONSE, toApiName)),
    });
  });
}

const LISTENER: Field[] = [
  { name: "port", api: "Port", take: unsetIfEmpty },
  { name: "protocol", api: "Protocol", take: upperCase },
  {
    name: "ssl_policy",
    api: "SslPolicy",
    take: unsetIfEmpty,
    when: (state) => /HTTPS|TLS/i.test(text(state.protocol)),
  },
];

export const listener = awsKind({
  type: "aws_lb_listener",
  aliases: ["aws_alb_listener"],
  service: ELB,
  fields: [
    ...LISTENER,
    { name: "certificate_arn", api: "Certificates", when: (state) => /HTTPS|TLS/i.test(text(state.protocol)) },
    actionsField("default_action", "DefaultActions"),
  ],
  tagging: ELB_TAGGING,
  async get(api, id) {
    const raw = (await api.find(ELB, "DescribeListeners", { ListenerArns: [id] }))?.Listeners?.[0];
    const certificate_arn = raw?.Certificates?.[0]?.CertificateArn;
    return (
      raw && {
        id,
        port: raw.Port,
        protocol: raw.Protocol,
        ssl_policy: raw.SslPolicy,
        certificate_arn,
        default_action: (raw.DefaultActions ?? []).map(shapeAction),
      }
    );
  },
  revert(request, { steps }) {
    const input: Attributes = { ...changedParameters(LISTENER, request) };
    if (request.changes("certificate_arn"))
      input.Certificates = [{ CertificateArn: text(request.value("certificate_arn")) }];
    if (request.changes("default_action")) input.DefaultActions = actionsForApi(request, "default_action");
    steps.push(step(ELB, "ModifyListener", { ListenerArn: request.id, ...input }, setting(request)));
  },
  reads: ["DescribeListeners"],
  writes: ["ModifyListener"],
  deletedBy: ["DeleteListener"],
  notCompared: "authentication settings, mutual TLS, listener attributes",
});

const LISTS = ["host_header", "path_pattern", "http_request_method", "source_ip", "http_header"];

function normaliseCondition(condition: JsonObject): JsonObject {
  const pairs = blocks(condition.query_string).map(({ key, value }) => compact({ key, value }));
  if (pairs.length > 0) return { field: "query_string", values: sorted(pairs) };
  const field = LISTS.find((name) => !isBlank(condition[name])) ?? "";
  const list = (name: string) => sorted(strings(at(condition, `${field}.${name}`)));
  return compact({
    field,
    header: at(condition, `${field}.http_header_name`),
    values: list("values"),
    regex_values: list("regex_values"),
  });
}

function shapeCondition(raw: RuleCondition): JsonObject {
  const field = (raw.Field ?? "").replaceAll("-", "_");
  if (field === "query_string")
    return {
      query_string: (raw.QueryStringConfig?.Values ?? []).map((pair) => compact({ key: pair.Key, value: pair.Value })),
    };
  const config = (
    raw as Record<string, { Values?: string[]; RegexValues?: string[]; HttpHeaderName?: string } | undefined>
  )[`${pascal(field)}Config`];
  return {
    [field]: [
      compact({
        values: config?.Values ?? raw.Values,
        regex_values: config?.RegexValues,
        http_header_name: config?.HttpHeaderName,
      }),
    ],
  };
}

function conditionForApi({ field, header, values, regex_values }: JsonObject): JsonObject {
  const Values =
    field === "query_string" ? blocks(values).map((pair) => compact({ Key: pair.key, Value: pair.value })) : values;
  return {
    Field: text(field).replaceAll("_", "-"),
    [`${pascal(text(field))}Config`]: compact({ Values, RegexValues: regex_values, HttpHeaderName: header }),
  };
}

export const listenerRule = awsKind({
  type: "aws_lb_listener_rule",
  aliases: ["aws_alb_listener_rule"],
  service: ELB,
  fields: [
    { name: "priority", take: unsetIfEmpty, events: ["SetRulePriorities"] },
    actionsField("action", "Actions"),
    {
      name: "condition",
      api: "Conditions",
      rule: "set",
      reshaped: true,
      take: (all) => (all == null ? undefined : blocks(all).map(normaliseCondition)),
    },
  ],
  tagging: ELB_TAGGING,
  async get(api, id) {
    const raw = (await api.find(ELB, "DescribeRules", { RuleArns: [id] }))?.Rules?.find((rule) => rule.RuleArn === id);
    // The provider's number for a listener's default rule.
    const priority = raw?.Priority === "default" ? 99_999 : Number(raw?.Priority);
    return (
      raw && {
        id,
        priority,
        action: (raw.Actions ?? []).map(shapeAction),
        condition: (raw.Conditions ?? []).map(shapeCondition),
      }
    );
  },
  revert(request, { steps }) {
    const { id: RuleArn, changes, value } = request;
    const input = compact({
      Actions: changes("action") ? actionsForApi(request, "action") : null,
      Conditions: changes("condition") ? blocks(value("condition")).map(conditionForApi) : null,
    });
    if (!isBlank(input)) steps.push(step(ELB, "ModifyRule", { RuleArn, ...input }, "Restore the rule"));
    if (changes("priority"))
      steps.push(
        step(
          ELB,
          "SetRulePriorities",
          { RulePriorities: [{ RuleArn, Priority: value("priority") }] },
          "Set the priority",
        ),
      );
  },
  reads: ["DescribeRules"],
  writes: ["ModifyRule", "SetRulePriorities"],
  deletedBy: ["DeleteRule"],
  notCompared: "authentication settings, transforms",
});
