# What has parts. A resource named "bare" declares none; an "owned" one has each as a resource of its own.
locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
  reading = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }]
  })
  sharing = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid = "Share", Effect = "Allow", Action = "*", Resource = "*", Principal = { AWS = "arn:aws:iam::123456789012:root" }
    }]
  })
  both = toset(["bare", "owned"])
}

resource "aws_vpc" "it" {
  cidr_block = "10.0.0.0/16"
}
resource "aws_subnet" "it" {
  vpc_id            = aws_vpc.it.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = "us-east-1a"
}
resource "aws_internet_gateway" "it" {
  vpc_id = aws_vpc.it.id
}
resource "aws_security_group" "it" {
  name   = "web"
  vpc_id = aws_vpc.it.id
}
resource "aws_route_table" "it" {
  vpc_id = aws_vpc.it.id
}
resource "aws_network_acl" "it" {
  vpc_id = aws_vpc.it.id
}
resource "aws_vpc_endpoint" "it" {
  vpc_id       = aws_vpc.it.id
  service_name = "com.amazonaws.us-east-1.s3"
}

resource "aws_iam_policy" "it" {
  for_each = toset(["here", "there", "stray"])
  name     = each.key
  policy   = local.reading
}
resource "aws_iam_role" "it" {
  name               = "app"
  assume_role_policy = local.trust
}
resource "aws_iam_role" "exclusive" {
  name               = "exclusive"
  assume_role_policy = local.trust
}
resource "aws_iam_user" "it" {
  name = "deployer"
}
resource "aws_iam_group" "it" {
  for_each = toset(["here", "there", "bare"])
  name     = each.key
}

resource "aws_s3_bucket" "it" {
  for_each = local.both
  bucket   = "parts-${each.key}"
}
resource "aws_sqs_queue" "it" {
  for_each = local.both
  name     = each.key
}
resource "aws_sns_topic" "it" {
  for_each = local.both
  name     = each.key
}
resource "aws_kms_key" "it" {}
resource "aws_secretsmanager_secret" "it" {
  for_each = local.both
  name     = each.key
}
resource "aws_ecr_repository" "it" {
  for_each = local.both
  name     = each.key
}
resource "aws_lambda_function" "it" {
  for_each         = local.both
  function_name    = each.key
  role             = aws_iam_role.it.arn
  runtime          = "python3.12"
  handler          = "main.run"
  filename         = "function.zip"
  source_code_hash = each.key == "owned" ? filebase64sha256("function.zip") : null
}
resource "aws_route53_zone" "it" {
  name = "orchard.test"
}
