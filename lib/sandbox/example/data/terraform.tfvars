database_password  = "sandbox-only-password"
log_retention_days = 365
