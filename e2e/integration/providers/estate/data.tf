resource "aws_s3_bucket" "buckets" {
  for_each = toset(["site", "logs"])
  bucket   = "shop-${each.key}"

  # moto drops the tags that come with CreateBucket.
  lifecycle {
    ignore_changes = all
  }
}

resource "aws_s3_bucket_cors_configuration" "it" {
  bucket = aws_s3_bucket.buckets["site"].id

  cors_rule {
    allowed_methods = ["GET"]
    allowed_origins = ["https://shop.example.com"]
  }
}

resource "aws_s3_bucket_acl" "logs" {
  bucket = aws_s3_bucket.buckets["logs"].id
  acl    = "log-delivery-write"
}

resource "aws_s3_bucket_logging" "it" {
  bucket        = aws_s3_bucket.buckets["site"].id
  target_bucket = aws_s3_bucket_acl.logs.bucket
  target_prefix = "site/"
}

resource "aws_s3_bucket_website_configuration" "it" {
  bucket = aws_s3_bucket.buckets["site"].id

  index_document {
    suffix = "index.html"
  }
}

resource "aws_s3_bucket_ownership_controls" "it" {
  bucket = aws_s3_bucket.buckets["site"].id

  rule {
    object_ownership = "BucketOwnerPreferred"
  }
}

resource "aws_s3_bucket_accelerate_configuration" "it" {
  bucket = aws_s3_bucket.buckets["site"].id
  status = "Enabled"
}

resource "aws_glue_catalog_database" "it" {
  name        = "sales"
  description = "Orders and refunds"
}

resource "aws_glue_catalog_database" "raw" {
  name = "raw"
}

resource "aws_glue_catalog_table" "it" {
  name          = "orders"
  database_name = aws_glue_catalog_database.raw.name
  parameters    = { classification = "csv", release = var.release }

  storage_descriptor {
    location = "s3://shop-logs/orders"

    dynamic "columns" {
      for_each = { id = "string", total = "double" }
      content {
        name = columns.key
        type = columns.value
      }
    }
  }
}

resource "aws_glue_workflow" "it" {
  provider    = aws.untagged
  name        = "nightly"
  description = "Loads the orders"
}

resource "aws_backup_vault" "it" {
  provider = aws.untagged
  name     = "daily"
}

resource "aws_ssm_maintenance_window" "it" {
  name     = "patching"
  schedule = "cron(0 4 ? * SUN *)"
  duration = 3
  cutoff   = 1
}

resource "aws_resourcegroups_group" "it" {
  name        = "shop"
  description = "All of the shop"

  resource_query {
    query = jsonencode({ ResourceTypeFilters = ["AWS::AllSupported"], TagFilters = [{ Key = "team", Values = ["core"] }] })
  }
}
