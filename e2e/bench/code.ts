import { copySuffixes } from "./copies";

/** Stacks that hold the same resources must not be neighbours, so only `part-0`, `part-1`… share a backend. */
export const bucketOf = (stack: string) => `state-${stack.split("-")[0]}`;

export const serviceName = (index: number) => `svc-${String(index).padStart(4, "0")}`;
export const serviceCidr = (index: number) => `10.0.${index >> 4}.${(index & 15) * 16}/28`;

/** Ten resources. */
export const SERVICE_MODULE = `
variable "name" { type = string }
variable "index" { type = number }
variable "vpc_id" { type = string }
variable "size" { type = string }

locals {
  tags = { Name = var.name, Team = "platform" }
}

resource "aws_subnet" "this" {
  vpc_id            = var.vpc_id
  cidr_block        = cidrsubnet("10.0.0.0/16", 12, var.index)
  availability_zone = "us-east-1a"
  tags              = local.tags
}

resource "aws_security_group" "this" {
  name   = var.name
  vpc_id = var.vpc_id
  tags   = local.tags

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_instance" "this" {
  ami                    = "ami-12c6146b"
  instance_type          = var.size
  subnet_id              = aws_subnet.this.id
  vpc_security_group_ids = [aws_security_group.this.id]
  tags                   = local.tags
}

resource "aws_iam_role" "this" {
  name = var.name
  tags = local.tags
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_s3_bucket" "this" {
  bucket = var.name
  tags   = local.tags
}

resource "aws_cloudwatch_log_group" "this" {
  name              = "/services/\${var.name}"
  retention_in_days = 30
  tags              = local.tags
}

resource "aws_sns_topic" "this" {
  name = var.name
  tags = local.tags
}

resource "aws_ssm_parameter" "this" {
  name  = "/services/\${var.name}"
  type  = "String"
  value = "enabled"
  tags  = local.tags
}

resource "aws_ecr_repository" "this" {
  name = var.name
  tags = local.tags
}

resource "aws_route_table" "this" {
  vpc_id = var.vpc_id
  tags   = local.tags
}
`;

/** The services from `first` up to `end`, each as often as `copies` says. It makes the VPC unless it is given one. */
export function rootModule(name: string, first: number, end: number, vpcId?: string, copies = 1) {
  const pairs = `setproduct(range(${first}, ${end}), ${JSON.stringify(copySuffixes(copies))})`;
  return {
    [`${name}/terraform.tfvars`]: `size = "t3.small"\n`,
    [`${name}/main.tf`]: `
terraform {
  backend "s3" {
    bucket = "${bucketOf(name)}"
    key    = "${name}.tfstate"
    region = "us-east-1"
  }
}

provider "aws" {
  region = "us-east-1"
}

variable "size" { type = string }
${vpcId ? "" : `\nresource "aws_vpc" "this" {\n  cidr_block = "10.0.0.0/16"\n}\n`}
module "service" {
  source   = "../modules/service"
  for_each = { for pair in ${pairs} : format("svc-%04d%s", pair[0], pair[1]) => pair[0] }

  name   = each.key
  index  = each.value
  vpc_id = ${vpcId ? `"${vpcId}"` : "aws_vpc.this.id"}
  size   = var.size
}
`,
  };
}
