resource "aws_cloudwatch_event_rule" "nightly_invoices" {
  name                = "nightly-invoices"
  schedule_expression = "cron(0 2 * * ? *)"
  state               = "ENABLED"
}
