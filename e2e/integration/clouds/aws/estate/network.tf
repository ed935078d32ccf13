provider "aws" {
  region = "us-east-1"

  default_tags {
    tags = { team = "core" }
  }
}

resource "aws_vpc" "it" {
  cidr_block           = "10.0.0.0/16"
  enable_dns_hostnames = true
}

resource "aws_vpc" "spare" {
  cidr_block = "10.1.0.0/16"
}

resource "aws_subnet" "it" {
  vpc_id     = aws_vpc.it.id
  cidr_block = "10.0.9.0/24"
}

resource "aws_subnet" "zone" {
  count             = 3
  vpc_id            = aws_vpc.it.id
  cidr_block        = "10.0.${count.index}.0/24"
  availability_zone = "us-east-1${["a", "b", "c"][count.index]}"
}

resource "aws_internet_gateway" "it" {
  vpc_id = aws_vpc.spare.id
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.it.id
}

resource "aws_eip" "nat" {}

resource "aws_nat_gateway" "it" {
  subnet_id     = aws_subnet.zone[0].id
  allocation_id = aws_eip.nat.id
}

resource "aws_route_table" "it" {
  vpc_id = aws_vpc.it.id

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.main.id
  }
}

resource "aws_route_table" "shared" {
  vpc_id = aws_vpc.it.id
}

resource "aws_route" "it" {
  route_table_id         = aws_route_table.shared.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.main.id
}

resource "aws_route_table_association" "it" {
  route_table_id = aws_route_table.shared.id
  subnet_id      = aws_subnet.zone[0].id
}

resource "aws_vpc_endpoint" "it" {
  vpc_id          = aws_vpc.it.id
  service_name    = "com.amazonaws.us-east-1.s3"
  route_table_ids = [aws_route_table.shared.id]
  policy          = local.policy
}

resource "aws_vpc_endpoint" "interface" {
  vpc_id              = aws_vpc.it.id
  service_name        = "com.amazonaws.us-east-1.ssm"
  vpc_endpoint_type   = "Interface"
  private_dns_enabled = false
  subnet_ids          = [aws_subnet.zone[0].id]
  security_group_ids  = [aws_security_group.spare.id]
}

resource "aws_security_group" "it" {
  name   = "inline"
  vpc_id = aws_vpc.it.id

  ingress {
    protocol    = "6"
    from_port   = 8443
    to_port     = 8443
    cidr_blocks = ["10.3.0.0/16", "10.1.0.0/16", "10.2.0.0/16"]
    description = "web"
  }

  ingress {
    protocol  = "tcp"
    from_port = 9000
    to_port   = 9001
    self      = true
  }

  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "shared" {
  name   = "shared"
  vpc_id = aws_vpc.it.id
}

resource "aws_security_group" "spare" {
  name   = "spare"
  vpc_id = aws_vpc.it.id
}

resource "aws_security_group_rule" "it" {
  security_group_id = aws_security_group.shared.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 5432
  to_port           = 5432
  cidr_blocks       = ["10.0.0.0/24", "10.0.1.0/24"]
  description       = "database"
}

resource "aws_vpc_security_group_ingress_rule" "it" {
  security_group_id = aws_security_group.shared.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "10.0.0.0/8"
  description       = "web"
}

resource "aws_vpc_security_group_egress_rule" "it" {
  security_group_id = aws_security_group.shared.id
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_ipv4         = "10.0.0.0/8"
  description       = "web"
}

resource "aws_lb" "it" {
  name            = "web"
  security_groups = [aws_security_group.spare.id]
  subnets         = [aws_subnet.zone[0].id, aws_subnet.zone[1].id]
}

resource "aws_lb_target_group" "it" {
  name     = "web"
  port     = 80
  protocol = "HTTP"
  vpc_id   = aws_vpc.it.id

  health_check {
    path                = "/up"
    port                = "80"
    interval            = 30
    timeout             = 5
    healthy_threshold   = 3
    unhealthy_threshold = 3
    matcher             = "200"
  }
}

resource "aws_lb_listener" "it" {
  load_balancer_arn = aws_lb.it.arn
  port              = 80
  protocol          = "HTTP"

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.it.arn
  }
}

resource "aws_lb_listener_rule" "it" {
  listener_arn = aws_lb_listener.it.arn
  priority     = 10

  action {
    type = "redirect"
    redirect {
      port        = 443
      protocol    = "HTTPS"
      status_code = "HTTP_301"
    }
  }

  condition {
    path_pattern {
      values = ["/b/*", "/a/*"]
    }
  }
}

resource "aws_route53_zone" "it" {
  name = "example.com"
}

resource "aws_route53_record" "it" {
  zone_id        = aws_route53_zone.it.zone_id
  name           = "www"
  type           = "TXT"
  ttl            = 300
  records        = ["two words", "one"]
  set_identifier = "blue"

  weighted_routing_policy {
    weight = 10
  }
}

resource "aws_route53_record" "alias" {
  zone_id = aws_route53_zone.it.zone_id
  name    = "*.example.com"
  type    = "A"

  alias {
    name                   = "Web.example.net"
    zone_id                = "Z35SXDOTRQ7X7K"
    evaluate_target_health = false
  }
}

resource "aws_cloudfront_distribution" "it" {
  enabled             = true
  comment             = "site"
  default_root_object = "index.html"
  wait_for_deployment = false

  origin {
    origin_id   = "site"
    domain_name = "site.s3.amazonaws.com"
  }

  default_cache_behavior {
    target_origin_id       = "site"
    viewer_protocol_policy = "redirect-to-https"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]

    forwarded_values {
      query_string = false
      cookies {
        forward = "none"
      }
    }
  }

  restrictions {
    geo_restriction {
      restriction_type = "none"
    }
  }

  viewer_certificate {
    cloudfront_default_certificate = true
  }

  # moto does not give this back as it was sent.
  lifecycle {
    ignore_changes = [viewer_certificate]
  }
}
