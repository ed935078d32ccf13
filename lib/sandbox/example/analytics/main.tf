terraform {
  required_version = ">= 1.10, < 2.0"

  required_providers {
    azurerm = {
      source  = "hashicorp/azurerm"
      version = "~> 4.0"
    }
  }

  backend "s3" {
    bucket       = "example-terraform-state"
    key          = "analytics.tfstate"
    region       = "us-east-1"
    use_lockfile = true
  }
}

provider "azurerm" {
  features {}
}

locals {
  location = "westeurope"
  office   = "203.0.113.0/24"
}

resource "azurerm_resource_group" "analytics" {
  name     = "analytics"
  location = local.location
}

resource "azurerm_network_security_group" "warehouse" {
  name                = "warehouse"
  resource_group_name = azurerm_resource_group.analytics.name
  location            = local.location
}

resource "azurerm_network_security_rule" "reports" {
  name                        = "reports"
  resource_group_name         = azurerm_resource_group.analytics.name
  network_security_group_name = azurerm_network_security_group.warehouse.name
  priority                    = 100
  direction                   = "Inbound"
  access                      = "Allow"
  protocol                    = "Tcp"
  source_address_prefix       = local.office
  source_port_range           = "*"
  destination_address_prefix  = "*"
  destination_port_range      = "1433"
}
