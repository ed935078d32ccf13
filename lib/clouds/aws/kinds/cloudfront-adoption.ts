/** A whole distribution as Terraform's arguments. The sweep compares few of these, but an import needs them all. */
import type { CacheBehavior, DistributionConfig, Origin } from "@aws-sdk/client-cloudfront";
import { block, blockEach, type Attributes } from "../../../drift/attributes";
import type { Kind } from "../../kind";

const origin = (raw: Origin): Attributes => ({
  origin_id: raw.Id,
  domain_name: raw.DomainName,
  origin_path: raw.OriginPath,
  origin_access_control_id: raw.OriginAccessControlId,
  connection_attempts: raw.ConnectionAttempts,
  connection_timeout: raw.ConnectionTimeout,
  response_completion_timeout: raw.ResponseCompletionTimeout,
  s3_origin_config: block(raw.S3OriginConfig?.OriginAccessIdentity || undefined, (origin_access_identity) => ({
    origin_access_identity,
  })),
  custom_origin_config: block(raw.CustomOriginConfig, (custom) => ({
    http_port: custom.HTTPPort,
    https_port: custom.HTTPSPort,
    origin_protocol_policy: custom.OriginProtocolPolicy,
    origin_ssl_protocols: custom.OriginSslProtocols?.Items,
    origin_keepalive_timeout: custom.OriginKeepaliveTimeout,
    origin_read_timeout: custom.OriginReadTimeout,
    ip_address_type: custom.IpAddressType,
  })),
  vpc_origin_config: block(raw.VpcOriginConfig, (vpc) => ({
    vpc_origin_id: vpc.VpcOriginId,
    origin_keepalive_timeout: vpc.OriginKeepaliveTimeout,
    origin_read_timeout: vpc.OriginReadTimeout,
  })),
  origin_shield: block(raw.OriginShield?.Enabled ? raw.OriginShield : undefined, (shield) => ({
    enabled: true,
    origin_shield_region: shield.OriginShieldRegion,
  })),
});

const behavior = (raw: Partial<CacheBehavior>): Attributes => ({
  path_pattern: raw.PathPattern,
  target_origin_id: raw.TargetOriginId,
  viewer_protocol_policy: raw.ViewerProtocolPolicy,
  allowed_methods: raw.AllowedMethods?.Items,
  cached_methods: raw.AllowedMethods?.CachedMethods?.Items,
  compress: raw.Compress || undefined,
  smooth_streaming: raw.SmoothStreaming || undefined,
  cache_policy_id: raw.CachePolicyId,
  origin_request_policy_id: raw.OriginRequestPolicyId,
  response_headers_policy_id: raw.ResponseHeadersPolicyId,
  realtime_log_config_arn: raw.RealtimeLogConfigArn,
  field_level_encryption_id: raw.FieldLevelEncryptionId,
  min_ttl: raw.MinTTL,
  default_ttl: raw.DefaultTTL,
  max_ttl: raw.MaxTTL,
  trusted_key_groups: raw.TrustedKeyGroups?.Items,
  trusted_signers: raw.TrustedSigners?.Items,
  forwarded_values: block(raw.ForwardedValues, (values) => ({
    query_string: values.QueryString ?? false,
    query_string_cache_keys: values.QueryStringCacheKeys?.Items,
    headers: values.Headers?.Items,
    cookies: block(values.Cookies, (cookies) => ({
      forward: cookies.Forward,
      whitelisted_names: cookies.WhitelistedNames?.Items,
    })),
  })),
  function_association: blockEach(raw.FunctionAssociations?.Items, (one) => ({
    event_type: one.EventType,
    function_arn: one.FunctionARN,
  })),
  lambda_function_association: blockEach(raw.LambdaFunctionAssociations?.Items, (one) => ({
    event_type: one.EventType,
    lambda_arn: one.LambdaFunctionARN,
    include_body: one.IncludeBody,
  })),
});

const distribution = (raw: DistributionConfig): Attributes => ({
  http_version: raw.HttpVersion?.toLowerCase(),
  staging: raw.Staging || undefined,
  anycast_ip_list_id: raw.AnycastIpListId,
  origin: blockEach(raw.Origins?.Items, origin),
  origin_group: blockEach(raw.OriginGroups?.Items, (group) => ({
    origin_id: group.Id,
    failover_criteria: block(group.FailoverCriteria, (criteria) => ({ status_codes: criteria.StatusCodes?.Items })),
    member: blockEach(group.Members?.Items, (member) => ({ origin_id: member.OriginId })),
  })),
  default_cache_behavior: block(raw.DefaultCacheBehavior, behavior),
  ordered_cache_behavior: blockEach(raw.CacheBehaviors?.Items, behavior),
  custom_error_response: blockEach(raw.CustomErrorResponses?.Items, (response) => ({
    error_code: response.ErrorCode,
    error_caching_min_ttl: response.ErrorCachingMinTTL,
    response_code: Number(response.ResponseCode) || undefined,
    response_page_path: response.ResponsePagePath,
  })),
  logging_config: block(raw.Logging?.Enabled ? raw.Logging : undefined, (logging) => ({
    bucket: logging.Bucket,
    prefix: logging.Prefix,
    include_cookies: logging.IncludeCookies,
  })),
  restrictions: block(raw.Restrictions?.GeoRestriction ?? { RestrictionType: "none", Items: [] }, (geo) => ({
    geo_restriction: [{ restriction_type: geo.RestrictionType ?? "none", locations: geo.Items ?? [] }],
  })),
  viewer_certificate: block(raw.ViewerCertificate ?? { CloudFrontDefaultCertificate: true }, (certificate) => ({
    cloudfront_default_certificate: certificate.CloudFrontDefaultCertificate || undefined,
    acm_certificate_arn: certificate.ACMCertificateArn,
    iam_certificate_id: certificate.IAMCertificateId,
    ssl_support_method: certificate.CloudFrontDefaultCertificate ? undefined : certificate.SSLSupportMethod,
    minimum_protocol_version: certificate.MinimumProtocolVersion,
  })),
});

export const DISTRIBUTION_ADOPTION: Kind["adopt"] = {
  arguments: [],
  blocks: [
    ...["origin", "s3_origin_config", "custom_origin_config", "vpc_origin_config", "origin_shield"],
    ...["origin_group", "failover_criteria", "member"],
    ...["default_cache_behavior", "ordered_cache_behavior", "forwarded_values", "cookies"],
    ...["function_association", "lambda_function_association"],
    ...["custom_error_response", "logging_config", "restrictions", "geo_restriction", "viewer_certificate"],
  ],
  finish(body, live) {
    const raw = live.raw as unknown as DistributionConfig;
    // Custom origin headers are often shared secrets.
    const hasHeaders = raw.Origins?.Items?.some((one) => one.CustomHeaders?.Items?.length);
    return { ...body, ...distribution(raw), $ignore: hasHeaders ? ["origin"] : [] };
  },
};
