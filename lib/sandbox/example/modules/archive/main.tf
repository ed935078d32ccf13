terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
  }
}

variable "name" {
  type = string
}

variable "retention_days" {
  type = number
}

resource "aws_cloudwatch_log_group" "this" {
  name              = "/archive/${var.name}"
  retention_in_days = var.retention_days
}

resource "aws_sns_topic" "this" {
  name = "${var.name}-events"
}
