locals {
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = "arn:aws:iam::123456789012:root" }, Action = "*", Resource = "*" }]
  })
  grant = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["s3:ListBucket", "s3:GetObject"], Resource = "*" }]
  })
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["sts:AssumeRole"], Principal = { Service = ["lambda.amazonaws.com", "ec2.amazonaws.com"] } }]
  })
}

resource "aws_iam_role" "it" {
  name               = "plain"
  description        = "web"
  assume_role_policy = local.trust
}

resource "aws_iam_role" "shared" {
  name               = "shared"
  assume_role_policy = local.trust
}

resource "aws_iam_policy" "it" {
  name   = "read"
  policy = local.grant
}

resource "aws_iam_role_policy" "it" {
  name   = "inline"
  role   = aws_iam_role.shared.id
  policy = local.grant
}

resource "aws_iam_role_policy_attachment" "it" {
  role       = aws_iam_role.shared.name
  policy_arn = aws_iam_policy.it.arn
}

resource "aws_iam_user" "it" {
  name = "deploy"
}

resource "aws_iam_user_policy" "it" {
  name   = "inline"
  user   = aws_iam_user.it.name
  policy = local.grant
}

resource "aws_iam_user_policy_attachment" "it" {
  user       = aws_iam_user.it.name
  policy_arn = aws_iam_policy.it.arn
}
