provider "azurerm" {
  features {}
  resource_provider_registrations = "core"
}

provider "azuread" {}

locals {
  location = "West Europe"
  tags     = { team = "core" }
}

resource "azurerm_resource_group" "main" {
  name     = "Shop"
  location = local.location
  tags     = local.tags
}

resource "azurerm_virtual_network" "main" {
  name                = "Shop-Net"
  resource_group_name = azurerm_resource_group.main.name
  location            = local.location
  address_space       = ["10.0.0.0/16"]
  tags                = local.tags
}

resource "azurerm_subnet" "web" {
  name                 = "web"
  resource_group_name  = azurerm_resource_group.main.name
  virtual_network_name = azurerm_virtual_network.main.name
  address_prefixes     = ["10.0.1.0/24"]
}

resource "azurerm_network_security_group" "web" {
  name                = "web"
  resource_group_name = azurerm_resource_group.main.name
  location            = local.location
}

resource "azurerm_network_security_rule" "https" {
  name                        = "https"
  resource_group_name         = azurerm_resource_group.main.name
  network_security_group_name = azurerm_network_security_group.web.name
  priority                    = 100
  direction                   = "Inbound"
  access                      = "Allow"
  protocol                    = "Tcp"
  source_port_range           = "*"
  destination_port_range      = "443"
  source_address_prefix       = "10.0.0.0/8"
  destination_address_prefix  = "*"
}

resource "azurerm_network_security_group" "data" {
  name                = "data"
  resource_group_name = azurerm_resource_group.main.name
  location            = local.location
}

resource "azurerm_network_security_group" "inline" {
  name                = "inline"
  resource_group_name = azurerm_resource_group.main.name
  location            = local.location

  security_rule {
    name                       = "postgres"
    priority                   = 100
    direction                  = "Inbound"
    access                     = "Allow"
    protocol                   = "Tcp"
    source_port_range          = "*"
    destination_port_range     = "5432"
    source_address_prefix      = "10.0.1.0/24"
    destination_address_prefix = "*"
  }
}

resource "azurerm_route_table" "main" {
  name                = "egress"
  resource_group_name = azurerm_resource_group.main.name
  location            = local.location
}

resource "azurerm_route" "default" {
  name                   = "default"
  resource_group_name    = azurerm_resource_group.main.name
  route_table_name       = azurerm_route_table.main.name
  address_prefix         = "0.0.0.0/0"
  next_hop_type          = "VirtualAppliance"
  next_hop_in_ip_address = "10.0.0.4"
}

resource "azurerm_public_ip" "front" {
  name                    = "front"
  resource_group_name     = azurerm_resource_group.main.name
  location                = local.location
  allocation_method       = "Static"
  idle_timeout_in_minutes = 5
}

resource "azurerm_application_security_group" "web" {
  name                = "web"
  resource_group_name = azurerm_resource_group.main.name
  location            = local.location
  tags                = { tier = "web" }
}

resource "azurerm_user_assigned_identity" "deploy" {
  name                = "deploy"
  resource_group_name = azurerm_resource_group.main.name
  location            = local.location
}

# The rest are imported, because the providers wait long after they create a role assignment or an application.
import {
  to = azurerm_role_assignment.auditors
  id = "/subscriptions/5ab5c41b-0000-4000-8000-000000000001/resourceGroups/Audit/providers/Microsoft.Authorization/roleAssignments/a0000000-0000-4000-8000-000000000001"
}

import {
  to = azurerm_resource_group.audit
  id = "/subscriptions/5ab5c41b-0000-4000-8000-000000000001/resourceGroups/Audit"
}

resource "azurerm_resource_group" "audit" {
  name     = "Audit"
  location = local.location
}

resource "azurerm_role_assignment" "auditors" {
  scope                = azurerm_resource_group.audit.id
  role_definition_name = "Reader"
  principal_id         = "b0000000-0000-4000-8000-000000000001"
}

import {
  to = azuread_application_registration.shop
  id = "/applications/c0000000-0000-4000-8000-000000000001"
}

resource "azuread_application_registration" "shop" {
  display_name = "shop"
  notes        = "Signs customers in"
}
