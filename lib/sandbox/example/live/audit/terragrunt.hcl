include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules//archive"
}

inputs = {
  name           = "audit"
  retention_days = 400
}
