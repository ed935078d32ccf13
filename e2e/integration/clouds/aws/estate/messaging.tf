resource "aws_cloudwatch_log_group" "it" {
  name              = "/shop/web"
  retention_in_days = 30
}

resource "aws_cloudwatch_log_metric_filter" "it" {
  name           = "errors"
  log_group_name = aws_cloudwatch_log_group.it.name
  pattern        = "ERROR"

  metric_transformation {
    name      = "errors"
    namespace = "shop"
    value     = "1"
  }
}

resource "aws_cloudwatch_metric_alarm" "it" {
  alarm_name          = "errors"
  comparison_operator = "GreaterThanThreshold"
  threshold           = 0.5
  evaluation_periods  = 2
  metric_name         = "errors"
  namespace           = "shop"
  period              = 60
  statistic           = "Sum"
  dimensions          = { app = "web" }
  alarm_actions       = [aws_sns_topic.it.arn]
}

resource "aws_sns_topic" "it" {
  name         = "alerts"
  display_name = "Alerts"
  policy       = local.policy
}

resource "aws_sns_topic_subscription" "it" {
  topic_arn     = aws_sns_topic.it.arn
  protocol      = "sqs"
  endpoint      = "arn:aws:sqs:us-east-1:123456789012:mail"
  filter_policy = jsonencode({ kind = ["order"] })
}

resource "aws_sqs_queue" "dead" {
  name       = "dead.fifo"
  fifo_queue = true
}

resource "aws_sqs_queue" "it" {
  name           = "mail.fifo"
  fifo_queue     = true
  policy         = local.policy
  redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead.arn, maxReceiveCount = 4 })
  tags           = { app = "mail" }
}
