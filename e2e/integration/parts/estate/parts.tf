resource "aws_security_group_rule" "https" {
  security_group_id = aws_security_group.it.id
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 443
  to_port           = 443
  cidr_blocks       = ["10.0.0.0/8"]
}
resource "aws_vpc_security_group_egress_rule" "all" {
  security_group_id = aws_security_group.it.id
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
}
resource "aws_route" "here" {
  route_table_id         = aws_route_table.it.id
  destination_cidr_block = "192.0.2.0/24"
  gateway_id             = aws_internet_gateway.it.id
}
resource "aws_network_acl_rule" "here" {
  network_acl_id = aws_network_acl.it.id
  rule_number    = 100
  egress         = true
  protocol       = "-1"
  rule_action    = "allow"
  cidr_block     = "10.0.0.0/8"
}

resource "aws_iam_role_policy_attachment" "here" {
  role       = aws_iam_role.it.name
  policy_arn = aws_iam_policy.it["here"].arn
}
resource "aws_iam_role_policy" "here" {
  role   = aws_iam_role.it.name
  policy = local.reading
}
resource "aws_iam_role_policy_attachments_exclusive" "it" {
  role_name   = aws_iam_role.exclusive.name
  policy_arns = [aws_iam_policy.it["here"].arn]
}
resource "aws_iam_user_policy_attachment" "here" {
  user       = aws_iam_user.it.name
  policy_arn = aws_iam_policy.it["here"].arn
}
resource "aws_iam_user_policy" "here" {
  name   = "here"
  user   = aws_iam_user.it.name
  policy = local.reading
}
resource "aws_iam_access_key" "here" {
  user = aws_iam_user.it.name
}
resource "aws_iam_group_membership" "here" {
  name  = "here"
  group = aws_iam_group.it["here"].name
  users = [aws_iam_user.it.name]
}
resource "aws_iam_group_policy_attachment" "here" {
  group      = aws_iam_group.it["bare"].name
  policy_arn = aws_iam_policy.it["here"].arn
}
resource "aws_iam_group_policy" "here" {
  name   = "here"
  group  = aws_iam_group.it["bare"].name
  policy = local.reading
}

resource "aws_s3_bucket_acl" "it" {
  bucket = aws_s3_bucket.it["owned"].id
  acl    = "log-delivery-write"
}
resource "aws_s3_bucket_versioning" "it" {
  bucket = aws_s3_bucket.it["owned"].id
  versioning_configuration {
    status = "Enabled"
  }
}
resource "aws_s3_bucket_lifecycle_configuration" "it" {
  bucket = aws_s3_bucket.it["owned"].id
  rule {
    id     = "old"
    status = "Enabled"
    filter {
      prefix = "old/"
    }
    expiration {
      days = 30
    }
  }
}
resource "aws_s3_bucket_cors_configuration" "it" {
  bucket = aws_s3_bucket.it["owned"].id
  cors_rule {
    allowed_methods = ["GET"]
    allowed_origins = ["https://orchard.test"]
  }
}
resource "aws_s3_bucket_replication_configuration" "it" {
  bucket = aws_s3_bucket_versioning.it.bucket
  role   = aws_iam_role.it.arn
  rule {
    id     = "copy"
    status = "Enabled"
    filter {}
    delete_marker_replication {
      status = "Disabled"
    }
    destination {
      bucket = "arn:aws:s3:::parts-states"
    }
  }
}
resource "aws_s3_bucket_website_configuration" "it" {
  bucket = aws_s3_bucket.it["owned"].id
  index_document {
    suffix = "index.html"
  }
}
resource "aws_sqs_queue_policy" "it" {
  queue_url = aws_sqs_queue.it["owned"].url
  policy    = local.sharing
}
resource "aws_sns_topic_policy" "it" {
  arn    = aws_sns_topic.it["owned"].arn
  policy = local.sharing
}
resource "aws_secretsmanager_secret_policy" "it" {
  secret_arn = aws_secretsmanager_secret.it["owned"].arn
  policy     = local.sharing
}
resource "aws_lambda_function_url" "it" {
  function_name      = aws_lambda_function.it["owned"].function_name
  authorization_type = "NONE"
}
resource "aws_route53_record" "alias" {
  zone_id = aws_route53_zone.it.zone_id
  name    = "shop"
  type    = "AAAA"
  alias {
    name                   = "dualstack.front-1234.us-east-1.elb.amazonaws.com"
    zone_id                = "Z35SXDOTRQ7X7K"
    evaluate_target_health = false
  }
}
