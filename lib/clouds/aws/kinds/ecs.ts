import type { Service } from "@aws-sdk/client-ecs";
import { isBlank } from "../../../base/json";
import { at, block, compact, lastSegment, text, type Attributes } from "../../../drift/attributes";
import type { Aws } from "../api";
import { awsKind } from "../define";
import { mapped, plain, unsetIfEmpty, type MappedField } from "../mapping";
import { changedParameters, setting, step } from "../steps";
import { tagCalls } from "../tags";

const isReplicated = (state: Attributes) => state.scheduling_strategy !== "DAEMON";
const hasNetwork = (state: Attributes) => !isBlank(state.network_configuration);

const SETTINGS: MappedField<Service>[] = [
  { name: "desired_count", api: "desiredCount", when: isReplicated, volatile: true },
  // A family without a revision means whichever is the latest.
  {
    name: "task_definition",
    api: "taskDefinition",
    take: (name) => (/:\d+$/.test(text(name)) ? lastSegment(name) : undefined),
  },
  { name: "enable_execute_command", api: "enableExecuteCommand", default: false },
];

const shape = (raw: Service): Attributes => ({
  ...mapped(SETTINGS, raw),
  id: raw.serviceArn,
  name: raw.serviceName,
  cluster: raw.clusterArn,
  scheduling_strategy: raw.schedulingStrategy,
  network_configuration: block(raw.networkConfiguration?.awsvpcConfiguration, (network) => ({
    subnets: network.subnets,
    security_groups: network.securityGroups,
    assign_public_ip: network.assignPublicIp === "ENABLED",
  })),
  tags: Object.fromEntries((raw.tags ?? []).map(({ key = "", value = "" }) => [key, value])),
  raw: plain({ ...raw, events: undefined }),
});

async function describe(api: Aws, cluster: string, id: string): Promise<Attributes | undefined> {
  const reply = await api.batched(`services ${cluster}`, 10, id, (services) =>
    api.find("ecs", "DescribeServices", { cluster, services, include: ["TAGS"] }),
  );
  return reply?.services?.filter((raw) => raw.serviceArn === id && raw.status === "ACTIVE").map(shape)[0];
}

export const ecsService = awsKind({
  type: "aws_ecs_service",
  service: "ecs",
  displayName: (live) => text(live.name),
  fields: [
    ...SETTINGS,
    { name: "network_configuration.subnets", rule: "set", when: hasNetwork },
    { name: "network_configuration.security_groups", rule: "set", when: hasNetwork, take: unsetIfEmpty },
    { name: "network_configuration.assign_public_ip", default: false, when: hasNetwork },
  ],
  tagging: {
    write: tagCalls(
      ({ id }, tags, summary) =>
        step(
          "ecs",
          "TagResource",
          { resourceArn: id, tags: Object.entries(tags).map(([key, value]) => ({ key, value })) },
          summary,
        ),
      ({ id }, tagKeys, summary) => step("ecs", "UntagResource", { resourceArn: id, tagKeys }, summary),
    ),
    permissions: { write: ["TagResource", "UntagResource"] },
  },
  listsNamesOnly: true,
  async *list(api) {
    for (const cluster of await api.all("ecs", "ListClusters", {}, (page) => page.clusterArns)) {
      const ids = await api.all("ecs", "ListServices", { cluster, maxResults: 100 }, (page) => page.serviceArns);
      yield (await Promise.all(ids.map((id) => describe(api, cluster, id)))).filter((live) => live !== undefined);
    }
  },
  // Old ARNs do not name the cluster.
  get: (api, id, state) => describe(api, text(state.cluster) || (/service\/(.+)\//.exec(id)?.[1] ?? "default"), id),
  revert(request, { steps }) {
    const { live, value, want } = request;
    const input: Attributes = { ...changedParameters(SETTINGS, request) };
    // As the code spells it, so that Terraform finds its own ARN again.
    if (input.taskDefinition === lastSegment(request.state.task_definition))
      input.taskDefinition = request.state.task_definition;
    if (Object.keys(want).some((name) => name.startsWith("network_configuration."))) {
      const network = (name: string) =>
        value(`network_configuration.${name}`) ?? at(live, `network_configuration.${name}`) ?? [];
      const assignPublicIp = network("assign_public_ip") === true ? "ENABLED" : "DISABLED";
      input.networkConfiguration = {
        awsvpcConfiguration: {
          subnets: network("subnets"),
          securityGroups: network("security_groups"),
          assignPublicIp,
        },
      };
    }
    const controller = text(at(live, "raw.deploymentController.type")) || "ECS";
    if (controller !== "ECS" && (input.taskDefinition || input.networkConfiguration))
      request.refuse(
        `Its deployments belong to ${controller}, so ECS takes no new task definition or network. Deploy it there.`,
      );
    // UpdateService documents 0 as the grace period of a call that names none.
    const kept =
      controller === "ECS" &&
      compact({ healthCheckGracePeriodSeconds: at(live, "raw.healthCheckGracePeriodSeconds") || undefined });
    steps.push(
      step("ecs", "UpdateService", { cluster: live.cluster, service: live.name, ...kept, ...input }, setting(request)),
    );
  },
  inventory: true,
  importId: (live) => `${lastSegment(live.cluster)}/${text(live.name)}`,
  cloudFormationType: "AWS::ECS::Service",
  reads: ["ListClusters", "ListServices", "DescribeServices"],
  writes: ["UpdateService", "iam:PassRole"],
  deletedBy: ["DeleteService"],
  notCompared: "deployment settings, load balancers, capacity providers, placement, service connect",
});
