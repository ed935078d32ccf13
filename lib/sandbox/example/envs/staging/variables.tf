variable "region" {
  type = string
}

variable "cidr" {
  type = string
}

variable "services" {
  type = map(object({
    team               = string
    size               = string
    log_retention_days = optional(number, 30)
  }))
}
