variable "name" {
  type = string
}

variable "team" {
  type = string
}

variable "size" {
  description = "The EC2 instance type."
  type        = string
}

variable "vpc_id" {
  type = string
}

variable "subnet_id" {
  type = string
}

variable "allowed_cidrs" {
  description = "Who may reach the service over HTTPS."
  type        = list(string)
}

variable "log_retention_days" {
  type    = number
  default = 30
}
