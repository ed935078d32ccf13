locals {
  tags = {
    Name = var.name
    Team = var.team
  }
}

resource "aws_instance" "this" {
  ami                    = "ami-12c6146b"
  instance_type          = var.size
  subnet_id              = var.subnet_id
  vpc_security_group_ids = [aws_security_group.this.id]

  tags = local.tags
}

resource "aws_security_group" "this" {
  name        = var.name
  description = "Traffic to ${var.name}"
  vpc_id      = var.vpc_id

  ingress {
    description = "HTTPS"
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = var.allowed_cidrs
  }

  tags = local.tags
}

resource "aws_iam_role" "this" {
  name = var.name

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "ec2.amazonaws.com" }
    }]
  })

  tags = local.tags
}

resource "aws_cloudwatch_log_group" "this" {
  name              = "/services/${var.name}"
  retention_in_days = var.log_retention_days

  tags = local.tags
}
