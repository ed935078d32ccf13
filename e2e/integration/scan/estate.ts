/** One stack that holds a trap for each way in which a scan could be wrong. */
export const PASSWORD = "planted-hunter2-password";
export const BUCKET = "scan-state";

export const ESTATE = {
  "stack/providers.tf": `terraform {
  backend "s3" {
    bucket       = "${BUCKET}"
    key          = "stack.tfstate"
    region       = "us-east-1"
    use_lockfile = true
  }
}

provider "aws" {
  region = "us-east-1"
  default_tags {
    tags = {
      team = "core"
    }
  }
  ignore_tags {
    key_prefixes = ["backup:"]
  }
}
`,
  "stack/terraform.tfvars": `password  = "${PASSWORD}"
size      = "t3.small"
retention = 30
`,
  "stack/variables.tf": `variable "password" { sensitive = true }
variable "size" {}
variable "retention" {}

# The pipeline overrides these two.
variable "workers" {
  type    = list(string)
  default = ["default"]
}
variable "worker_retention" { default = 1 }
`,
  "stack/main.tf": `module "web" {
  source   = "../modules/web"
  for_each = toset(["eu"])
  size     = var.size
}

resource "aws_cloudwatch_log_group" "logs" {
  name              = "root"
  retention_in_days = var.retention
}

resource "aws_cloudwatch_log_group" "worker" {
  for_each          = toset(var.workers)
  name              = "worker-\${each.key}"
  retention_in_days = var.worker_retention
}

resource "aws_sns_topic" "mail" {
  name = "mail"
  tags = { app = "mail" }
}

resource "aws_sns_topic" "doomed" {
  name = "doomed"
}

data "aws_ssm_parameter" "outside" {
  name = "outside"
}

resource "aws_glue_catalog_database" "sales" {
  name        = "sales"
  description = "Sales figures"
}
`,
  "stack/network.tf": `resource "aws_security_group" "a" {
  name = "a"
  ingress {
    protocol    = "tcp"
    from_port   = 8443
    to_port     = 8443
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_security_group" "b" {
  name = "b"
}

resource "aws_vpc_security_group_ingress_rule" "postgres" {
  security_group_id = aws_security_group.b.id
  ip_protocol       = "tcp"
  from_port         = 5432
  to_port           = 5432
  cidr_ipv4         = "10.0.0.0/8"
}
`,
  "stack/compute.tf": `resource "aws_launch_configuration" "pool" {
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
}

resource "aws_autoscaling_group" "pool" {
  name                      = "pool"
  availability_zones        = ["us-east-1a"]
  min_size                  = 0
  desired_capacity          = 2
  max_size                  = 6
  wait_for_capacity_timeout = "0"
  launch_configuration      = aws_launch_configuration.pool.name
  lifecycle {
    ignore_changes = [desired_capacity]
  }
}

resource "aws_iam_role" "mailer" {
  name = "mailer"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_lambda_function" "mailer" {
  function_name = "mailer"
  role          = aws_iam_role.mailer.arn
  runtime       = "nodejs22.x"
  handler       = "index.handler"
  filename      = "mailer.zip"
  environment {
    variables = { SMTP = var.password }
  }
}
`,
  // An empty archive.
  "stack/mailer.zip": Buffer.from(`504b0506${"00".repeat(18)}`, "hex"),
  "modules/web/main.tf": `variable "size" {}

resource "aws_instance" "this" {
  ami           = "ami-12c6146b"
  instance_type = var.size
}

resource "aws_cloudwatch_log_group" "logs" {
  name              = "web"
  retention_in_days = 14
}
`,
};

export const PIPELINE_VARIABLES = { TF_VAR_workers: '["red", "green"]', TF_VAR_worker_retention: "90" };
