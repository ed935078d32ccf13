provider "aws" {
  region      = "us-east-1"
  max_retries = 1

  default_tags {
    tags = { team = "core" }
  }
}

# For the types whose tags moto does not keep at creation.
provider "aws" {
  alias       = "untagged"
  region      = "us-east-1"
  max_retries = 1
}

# Only Terraform is given this one, so whatever depends on it is unknown to a scan.
variable "release" {
  type = string
}

variable "api_key" {
  type      = string
  sensitive = true
  default   = "planted-key-0123456789abcdef"
}

locals {
  account = "arn:aws:iam::123456789012"
  reading = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["s3:ListBucket", "s3:GetObject"], Resource = "*" }]
  })
  sharing = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "${local.account}:root" }, Action = "*", Resource = "*" }]
  })
}

resource "random_pet" "suffix" {}

resource "terraform_data" "marker" {
  input = "shop"
}
