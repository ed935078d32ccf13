region = "us-east-1"
cidr   = "10.10.0.0/16"

services = {
  checkout = {
    team               = "payments"
    size               = "t3.small"
    log_retention_days = 90
  }
  catalog = {
    team = "storefront"
    size = "t3.small"
  }
  search = {
    team = "storefront"
    size = "m5.large"
  }
}
