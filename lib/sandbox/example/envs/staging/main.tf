module "network" {
  source = "../../modules/network"

  name  = "staging"
  cidr  = var.cidr
  zones = ["${var.region}a", "${var.region}b"]
}

module "service" {
  source   = "../../modules/service"
  for_each = var.services

  name               = "staging-${each.key}"
  team               = each.value.team
  size               = each.value.size
  log_retention_days = each.value.log_retention_days
  vpc_id             = module.network.vpc_id
  subnet_id          = module.network.subnet_ids[0]
  allowed_cidrs      = [var.cidr]
}
