terraform {
  required_version = ">= 1.10, < 2.0"

  required_providers {
    digitalocean = {
      source  = "digitalocean/digitalocean"
      version = "~> 2.0"
    }
  }

  backend "s3" {
    bucket       = "example-terraform-state"
    key          = "edge.tfstate"
    region       = "us-east-1"
    use_lockfile = true
  }
}

locals {
  region     = "ams3"
  proxy_size = "s-2vcpu-4gb"
}

resource "digitalocean_droplet" "proxy" {
  name   = "proxy"
  image  = "debian-12-x64"
  region = local.region
  size   = local.proxy_size
}

resource "digitalocean_database_cluster" "sessions" {
  name       = "sessions"
  engine     = "pg"
  version    = "16"
  region     = local.region
  size       = "db-s-2vcpu-4gb"
  node_count = 2
}
