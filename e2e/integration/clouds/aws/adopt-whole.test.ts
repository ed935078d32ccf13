/** moto forgets most settings of a distribution or a service, so a proxy gives back what the provider sent. */
import { expect, onTestFinished, test } from "vitest";
import { startMoto, startProxy, tempFolder, terraformIn, writeFiles } from "../../../support";
import { pending } from "../../surgery/surgeon";
import { compare } from "../harness";
import { awsAccount } from "./account";
import { adoptionCode } from "./adoption";

const behavior = `target_origin_id = "app"
    viewer_protocol_policy = "https-only"
    allowed_methods = ["GET", "HEAD", "OPTIONS"]
    cached_methods = ["GET", "HEAD"]`;

const CODE = `provider "aws" {
  default_tags { tags = { team = "core" } }
}
resource "aws_cloudfront_distribution" "site" {
  enabled = true
  aliases = ["www.example.com"]
  http_version = "http2and3"
  wait_for_deployment = false
  origin {
    origin_id = "files"
    domain_name = "files.s3.amazonaws.com"
    s3_origin_config { origin_access_identity = "origin-access-identity/cloudfront/E1" }
  }
  origin {
    origin_id = "app"
    domain_name = "app.example.com"
    connection_attempts = 2
    custom_origin_config {
      http_port = 80
      https_port = 8443
      origin_protocol_policy = "https-only"
      origin_ssl_protocols = ["TLSv1.2"]
    }
    origin_shield {
      enabled = true
      origin_shield_region = "us-east-1"
    }
  }
  origin_group {
    origin_id = "both"
    failover_criteria { status_codes = [500] }
    member { origin_id = "app" }
    member { origin_id = "files" }
  }
  default_cache_behavior {
    ${behavior}
    cache_policy_id = "658327ea-f89d-4fab-a63d-7e88639e58f6"
    compress = true
    function_association {
      event_type = "viewer-request"
      function_arn = "arn:aws:cloudfront::123456789012:function/redirect"
    }
  }
  ordered_cache_behavior {
    ${behavior}
    path_pattern = "/api/*"
    max_ttl = 60
    forwarded_values {
      query_string = true
      headers = ["Origin"]
      cookies {
        forward = "whitelist"
        whitelisted_names = ["session"]
      }
    }
  }
  custom_error_response {
    error_code = 404
    response_code = 200
    response_page_path = "/index.html"
  }
  logging_config { bucket = "logs.s3.amazonaws.com" }
  restrictions {
    geo_restriction {
      restriction_type = "whitelist"
      locations = ["FR", "NO"]
    }
  }
  viewer_certificate {
    acm_certificate_arn = "arn:aws:acm:us-east-1:123456789012:certificate/1"
    ssl_support_method = "sni-only"
    minimum_protocol_version = "TLSv1.2_2021"
  }
}
resource "aws_ecs_cluster" "it" { name = "it" }
resource "aws_ecs_task_definition" "it" {
  family = "web"
  container_definitions = jsonencode([{ name = "web", image = "web", memory = 128 }])
}
resource "aws_ecs_service" "web" {
  name = "web"
  cluster = aws_ecs_cluster.it.id
  task_definition = aws_ecs_task_definition.it.arn
  desired_count = 2
  deployment_minimum_healthy_percent = 50
  enable_ecs_managed_tags = true
  health_check_grace_period_seconds = 30
  propagate_tags = "SERVICE"
  deployment_circuit_breaker {
    enable = true
    rollback = true
  }
  load_balancer {
    target_group_arn = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/1"
    container_name = "web"
    container_port = 80
  }
  ordered_placement_strategy {
    type = "binpack"
    field = "cpu"
  }
  placement_constraints { type = "distinctInstance" }
}
`;

const CONFIG = /<DistributionConfig[ >][^]*<\/DistributionConfig>/;

test("Terraform plans an import and no change for an adopted distribution and service", async () => {
  const moto = await startMoto();
  const proxy = await startProxy(moto.url);
  onTestFinished(async () => void (await Promise.all([proxy.stop(), moto.stop()])));
  let config, service;
  proxy.intercept = async (call, forward) => {
    config ??= CONFIG.exec(call.body)?.[0];
    if (call.action === "CreateService") service = JSON.parse(call.body);
    const reply = await forward();
    if (call.action !== "DescribeServices") return { ...reply, body: String(reply.body).replace(CONFIG, () => config) };
    const services = JSON.parse(String(reply.body)).services.map((known) => ({
      ...known,
      networkConfiguration: undefined,
      ...service,
    }));
    return { ...reply, body: JSON.stringify({ services }) };
  };
  const env = { ...moto.env, ...proxy.env };
  const dir = await tempFolder({ "main.tf": CODE });
  const terraform = terraformIn(dir, { env });
  await terraform.init();
  await terraform.apply();

  const code = adoptionCode(await compare(dir, awsAccount(proxy.url)));
  await writeFiles(dir, { "main.tf": code, "terraform.tfstate": "" });
  expect(await pending(terraform), code).toEqual([
    "import no-op aws_cloudfront_distribution.site",
    "import no-op aws_ecs_service.web",
  ]);
});
