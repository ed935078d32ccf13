const OTHER_SOURCES = ["cidr_ipv6", "prefix_list_id", "referenced_security_group_id"];

/** Revertible fields that the oracle compares but does not change: moto lacks the call, or they exclude one that it does. */
export const BEYOND_MOTO: Record<string, string[]> = {
  aws_instance: ["monitoring"],
  aws_autoscaling_group: ["default_cooldown"],
  aws_lambda_function: ["tracing_config.mode"],
  aws_route: [
    ...["transit_gateway_id", "vpc_peering_connection_id", "egress_only_gateway_id", "network_interface_id"],
    ...["vpc_endpoint_id", "local_gateway_id", "carrier_gateway_id", "core_network_arn"],
  ],
  aws_vpc_endpoint: ["private_dns_enabled"],
  aws_security_group_rule: ["ipv6_cidr_blocks", "prefix_list_ids"],
  aws_vpc_security_group_ingress_rule: OTHER_SOURCES,
  aws_vpc_security_group_egress_rule: OTHER_SOURCES,
  aws_lb_listener: ["protocol", "ssl_policy", "certificate_arn"],
  aws_iam_user: ["permissions_boundary"],
  aws_cloudwatch_log_group: ["kms_key_id"],
  aws_cloudwatch_log_metric_filter: ["metric_transformation.dimensions"],
};
