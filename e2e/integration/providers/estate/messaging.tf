resource "aws_sns_topic" "alerts" {
  name = "alerts"
}

resource "aws_sns_topic_policy" "it" {
  arn    = aws_sns_topic.alerts.arn
  policy = local.sharing
}

resource "aws_cloudwatch_event_bus" "it" {
  name = "shop"
  tags = { owner = "orders", reviewed = "never" }

  lifecycle {
    ignore_changes = [tags["reviewed"]]
  }
}

resource "aws_cloudwatch_event_rule" "it" {
  name                = "nightly"
  description         = "Made at ${timestamp()}"
  schedule_expression = "rate(1 day)"
  state               = "ENABLED"

  lifecycle {
    ignore_changes = [description]
  }
}

resource "aws_cloudwatch_event_rule" "orders" {
  name          = "orders-${random_pet.suffix.id}"
  event_pattern = jsonencode({ source = ["shop.orders"] })
}

resource "aws_cloudwatch_event_target" "it" {
  rule      = aws_cloudwatch_event_rule.orders.name
  target_id = "alerts"
  arn       = aws_sns_topic.alerts.arn
  input     = jsonencode({ key = var.api_key })
}

resource "aws_cloudwatch_event_archive" "it" {
  name             = "shop"
  event_source_arn = aws_cloudwatch_event_bus.it.arn
  retention_days   = 7
}

resource "aws_cloudwatch_log_resource_policy" "it" {
  policy_name     = "delivery"
  policy_document = local.sharing
}

resource "aws_scheduler_schedule" "it" {
  name                = "report"
  schedule_expression = "rate(1 hour)"

  flexible_time_window {
    mode = "OFF"
  }
  target {
    arn      = aws_sns_topic.alerts.arn
    role_arn = aws_iam_role.service.arn
  }
}

resource "aws_ses_template" "it" {
  name    = "welcome"
  subject = "Welcome"
  text    = "Hello"
  html    = "<p>Hello</p>"
}

resource "aws_api_gateway_rest_api" "it" {
  name        = "orders"
  description = "Takes orders"
}

resource "aws_api_gateway_request_validator" "it" {
  name                  = "body"
  rest_api_id           = aws_api_gateway_rest_api.it.id
  validate_request_body = true
}

resource "aws_api_gateway_api_key" "it" {
  name  = "partner"
  value = var.api_key
}

resource "aws_api_gateway_usage_plan" "it" {
  name        = "partners"
  description = "A thousand calls a day"

  quota_settings {
    limit  = 1000
    period = "DAY"
  }
}

resource "aws_apigatewayv2_api" "it" {
  name          = "shop"
  protocol_type = "HTTP"

  cors_configuration {
    allow_origins = ["https://shop.example.com"]
  }
}

resource "aws_apigatewayv2_integration" "it" {
  api_id             = aws_apigatewayv2_api.it.id
  integration_type   = "HTTP_PROXY"
  integration_method = "ANY"
  integration_uri    = "https://backend.example.com"
}

resource "aws_apigatewayv2_route" "it" {
  api_id             = aws_apigatewayv2_api.it.id
  route_key          = "GET /orders"
  authorization_type = "AWS_IAM"
}
