region = "eu-west-1"
cidr   = "10.20.0.0/16"

services = {
  checkout = {
    team               = "payments"
    size               = "t3.micro"
    log_retention_days = 7
  }
  catalog = {
    team = "storefront"
    size = "t3.micro"
  }
}
