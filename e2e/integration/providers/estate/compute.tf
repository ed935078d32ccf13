resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "zone" {
  count             = 2
  vpc_id            = aws_vpc.main.id
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  availability_zone = "us-east-1${["a", "b"][count.index]}"
}

resource "aws_network_acl" "it" {
  vpc_id = aws_vpc.main.id

  dynamic "ingress" {
    for_each = { 100 = 443, 110 = 80 }
    content {
      rule_no    = ingress.key
      action     = "allow"
      protocol   = "tcp"
      cidr_block = "10.0.0.0/8"
      from_port  = ingress.value
      to_port    = ingress.value
    }
  }
}

resource "aws_network_acl" "open" {
  vpc_id = aws_vpc.main.id
}

resource "aws_network_acl_rule" "it" {
  network_acl_id = aws_network_acl.open.id
  rule_number    = 100
  rule_action    = "allow"
  protocol       = "tcp"
  cidr_block     = "10.0.0.0/8"
  from_port      = 22
  to_port        = 22
}

resource "aws_vpc_dhcp_options" "it" {
  provider    = aws.untagged
  domain_name = "shop.internal"
}

resource "aws_ec2_managed_prefix_list" "it" {
  name           = "offices"
  address_family = "IPv4"
  max_entries    = 5

  entry {
    cidr        = "198.51.100.0/24"
    description = var.release
  }
  entry {
    cidr        = "192.0.2.0/24"
    description = "Main office"
  }
}

resource "aws_launch_template" "it" {
  provider      = aws.untagged
  name          = "workers"
  instance_type = "t3.micro"
  user_data     = base64encode("echo ${var.release}")

  metadata_options {
    http_tokens = "required"
  }
}

resource "aws_eks_cluster" "it" {
  name                      = "shop"
  role_arn                  = aws_iam_role.service.arn
  enabled_cluster_log_types = ["api", "audit"]

  vpc_config {
    subnet_ids          = aws_subnet.zone[*].id
    public_access_cidrs = ["192.0.2.0/24"]
  }
}

resource "aws_eks_node_group" "it" {
  cluster_name    = aws_eks_cluster.it.name
  node_group_name = "workers"
  node_role_arn   = aws_iam_role.service.arn
  subnet_ids      = aws_subnet.zone[*].id

  scaling_config {
    min_size     = 1
    desired_size = 2
    max_size     = 4
  }

  # moto makes up a key pair for remote access.
  lifecycle {
    ignore_changes = [scaling_config[0].desired_size, remote_access]
  }
}

resource "aws_ecr_repository" "images" {
  name = "images"
}

resource "aws_ecr_repository_policy" "it" {
  repository = aws_ecr_repository.images.name
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "${local.account}:root" }, Action = "ecr:BatchGetImage" }]
  })
}

resource "aws_ecr_lifecycle_policy" "it" {
  repository = aws_ecr_repository.images.name
  policy = jsonencode({
    rules = [{
      rulePriority = 1
      selection    = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 30 }
      action       = { type = "expire" }
    }]
  })
}

resource "aws_route53_health_check" "it" {
  type              = "HTTPS"
  fqdn              = "shop.example.com"
  port              = 443
  request_interval  = 30
  failure_threshold = 3
}
