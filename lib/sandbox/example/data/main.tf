variable "database_password" {
  type      = string
  sensitive = true
}

variable "log_retention_days" {
  type = number
}

resource "aws_s3_bucket" "invoices" {
  bucket = "example-invoices"
}

resource "aws_s3_bucket_public_access_block" "invoices" {
  bucket = aws_s3_bucket.invoices.id

  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_ecr_repository" "image" {
  for_each = toset(["checkout", "catalog", "search"])

  name                 = each.key
  image_tag_mutability = "IMMUTABLE"
}

resource "aws_sns_topic" "orders" {
  name = "orders"
}

resource "aws_sns_topic" "alerts" {
  name = "alerts"
}

resource "aws_ssm_parameter" "database_password" {
  name  = "/orders/database-password"
  type  = "SecureString"
  value = var.database_password
}

resource "aws_cloudwatch_log_group" "billing" {
  name              = "/data/billing"
  retention_in_days = var.log_retention_days
}
