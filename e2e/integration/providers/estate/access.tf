resource "aws_iam_role" "service" {
  name = "service"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = "eks.amazonaws.com" }, Action = "sts:AssumeRole" }]
  })
}

resource "aws_iam_user" "people" {
  for_each = toset(["first", "second"])
  name     = each.key
}

resource "aws_iam_policy" "reading" {
  name   = "reading"
  policy = local.reading
}

resource "aws_iam_group" "it" {
  name = "auditors"
  path = "/staff/"
}

resource "aws_iam_group" "readers" {
  name = "readers"
}

resource "aws_iam_group_policy" "it" {
  name   = "reading"
  group  = aws_iam_group.readers.name
  policy = local.reading
}

resource "aws_iam_group_membership" "it" {
  name  = "readers"
  group = aws_iam_group.readers.name
  users = [for user in aws_iam_user.people : user.name]
}

resource "aws_iam_group_policy_attachment" "it" {
  group      = aws_iam_group.readers.name
  policy_arn = aws_iam_policy.reading.arn
}

resource "aws_iam_instance_profile" "it" {
  name = "service"
  role = aws_iam_role.service.name
}

resource "aws_iam_openid_connect_provider" "it" {
  url             = "https://login.example.com"
  client_id_list  = ["shop"]
  thumbprint_list = [sha1("first")]
}

resource "aws_iam_account_password_policy" "it" {
  minimum_password_length = 14
  require_symbols         = true
}

resource "aws_kms_key" "keys" {
  count = 2
}

resource "aws_kms_alias" "it" {
  name          = "alias/shop"
  target_key_id = aws_kms_key.keys[0].key_id
}

resource "aws_secretsmanager_secret" "shared" {
  name = "shared"
}

resource "aws_secretsmanager_secret_policy" "it" {
  secret_arn = aws_secretsmanager_secret.shared.arn
  policy     = local.sharing
}

# moto drops the tags that an update leaves out.
resource "aws_cognito_user_pool" "it" {
  provider                 = aws.untagged
  name                     = "customers"
  auto_verified_attributes = ["email"]
}

resource "aws_cognito_user_pool" "staff" {
  name = "staff"
}

resource "aws_cognito_user_pool_client" "it" {
  name          = "web"
  user_pool_id  = aws_cognito_user_pool.staff.id
  callback_urls = ["https://shop.example.com/back"]
}

resource "aws_cognito_user_group" "it" {
  name         = "admins"
  user_pool_id = aws_cognito_user_pool.staff.id
  description  = "Release ${var.release}"
  precedence   = 1
}

resource "aws_wafv2_ip_set" "it" {
  name               = "office"
  scope              = "REGIONAL"
  ip_address_version = "IPV4"
  addresses          = ["192.0.2.0/24", "198.51.100.0/24"]
}

resource "aws_wafv2_regex_pattern_set" "it" {
  name  = "paths"
  scope = "REGIONAL"

  dynamic "regular_expression" {
    for_each = ["^/admin", "^/${var.release}"]
    content {
      regex_string = regular_expression.value
    }
  }
}

resource "aws_wafv2_web_acl" "it" {
  name  = "front"
  scope = "REGIONAL"

  default_action {
    block {}
  }
  visibility_config {
    cloudwatch_metrics_enabled = false
    metric_name                = "front"
    sampled_requests_enabled   = false
  }
}
