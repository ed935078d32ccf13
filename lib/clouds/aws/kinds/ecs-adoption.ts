/** The settings of a service that the sweep does not compare, but an import needs. */
import type { Service } from "@aws-sdk/client-ecs";
import { block, blockEach, lastSegment, text, type Attributes } from "../../../drift/attributes";
import type { Kind } from "../../kind";

const unless = <T>(usual: T, value: T | undefined) => (value === usual ? undefined : value);

function settings(raw: Service): Attributes {
  const { maximumPercent, minimumHealthyPercent, deploymentCircuitBreaker, alarms } = raw.deploymentConfiguration ?? {};
  const [deployment] = raw.deployments ?? [];
  const unwritten = {
    alarms: alarms?.alarmNames?.length,
    service_connect_configuration: deployment?.serviceConnectConfiguration,
    volume_configuration: deployment?.volumeConfigurations?.length,
    vpc_lattice_configurations: deployment?.vpcLatticeConfigurations?.length,
  };
  return {
    launch_type: raw.capacityProviderStrategy?.length ? undefined : raw.launchType,
    scheduling_strategy: unless("REPLICA", raw.schedulingStrategy),
    deployment_maximum_percent: unless(200, maximumPercent),
    deployment_minimum_healthy_percent: unless(100, minimumHealthyPercent),
    enable_ecs_managed_tags: unless(false, raw.enableECSManagedTags),
    health_check_grace_period_seconds: unless(0, raw.healthCheckGracePeriodSeconds),
    propagate_tags: unless("NONE", raw.propagateTags),
    deployment_controller: block(unless("ECS", raw.deploymentController?.type), (type) => ({ type })),
    deployment_circuit_breaker: block(
      deploymentCircuitBreaker?.enable ? deploymentCircuitBreaker : undefined,
      (it) => ({
        enable: true,
        rollback: it.rollback ?? false,
      }),
    ),
    capacity_provider_strategy: blockEach(raw.capacityProviderStrategy, ({ capacityProvider, base, weight }) => ({
      capacity_provider: capacityProvider,
      base,
      weight,
    })),
    load_balancer: blockEach(raw.loadBalancers, (one) => ({
      target_group_arn: one.targetGroupArn,
      elb_name: one.loadBalancerName,
      container_name: one.containerName,
      container_port: one.containerPort,
    })),
    service_registries: blockEach(raw.serviceRegistries, (one) => ({
      registry_arn: one.registryArn,
      port: one.port,
      container_name: one.containerName,
      container_port: one.containerPort,
    })),
    ordered_placement_strategy: blockEach(raw.placementStrategy, ({ type, field }) => ({ type, field })),
    placement_constraints: blockEach(raw.placementConstraints, ({ type, expression }) => ({ type, expression })),
    $ignore: ["wait_for_steady_state", ...Object.entries(unwritten).flatMap(([name, isSet]) => (isSet ? [name] : []))],
  };
}

export const SERVICE_ADOPTION: Kind["adopt"] = {
  arguments: ["name", "cluster"],
  blocks: [
    ...["network_configuration", "deployment_controller", "deployment_circuit_breaker", "capacity_provider_strategy"],
    ...["load_balancer", "service_registries", "ordered_placement_strategy", "placement_constraints"],
  ],
  importId: (live) => `${lastSegment(live.cluster)}/${text(live.name)}`,
  finish: (body, live) => ({
    ...body,
    // An import spells it `family:revision`.
    task_definition: lastSegment(live.task_definition),
    ...settings(live.raw as Service),
  }),
};
