resource "aws_db_instance" "it" {
  identifier              = "orders"
  engine                  = "postgres"
  engine_version          = "15.3"
  instance_class          = "db.t3.micro"
  allocated_storage       = 20
  storage_type            = "gp2"
  multi_az                = false
  backup_retention_period = 7
  vpc_security_group_ids  = [aws_security_group.spare.id]
  username                = "shop"
  password                = "planted-password"
  skip_final_snapshot     = true
}

resource "aws_rds_cluster" "it" {
  cluster_identifier      = "reports"
  engine                  = "aurora-postgresql"
  engine_version          = "15.3"
  backup_retention_period = 7
  preferred_backup_window = "01:00-02:00"
  vpc_security_group_ids  = [aws_security_group.spare.id]
  master_username         = "shop"
  master_password         = "planted-password"
  skip_final_snapshot     = true

  # moto does not give this back as it was sent.
  lifecycle {
    ignore_changes = [scaling_configuration]
  }
}

resource "aws_dynamodb_table" "it" {
  name           = "carts"
  hash_key       = "id"
  read_capacity  = 5
  write_capacity = 5
  stream_enabled = false

  attribute {
    name = "id"
    type = "S"
  }

  point_in_time_recovery {
    enabled = true
  }

  ttl {
    enabled = false
  }
}

resource "aws_dynamodb_table" "sized" {
  name           = "sessions"
  hash_key       = "id"
  read_capacity  = 5
  write_capacity = 5

  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_s3_bucket" "it" {
  bucket = "plain"
}

resource "aws_s3_bucket" "configured" {
  bucket = "configured"
}

resource "aws_s3_bucket_policy" "it" {
  bucket = aws_s3_bucket.configured.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = "*", Action = "s3:*", Resource = ["arn:aws:s3:::configured", "arn:aws:s3:::configured/*"] }]
  })
}

resource "aws_s3_bucket_public_access_block" "it" {
  bucket                  = aws_s3_bucket.configured.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_versioning" "it" {
  bucket = aws_s3_bucket.configured.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "it" {
  bucket = aws_s3_bucket.configured.id

  rule {
    bucket_key_enabled = true
    apply_server_side_encryption_by_default {
      sse_algorithm     = "aws:kms"
      kms_master_key_id = "alias/data"
    }
  }
}

resource "aws_s3_bucket_lifecycle_configuration" "it" {
  bucket = aws_s3_bucket.configured.id

  rule {
    id     = "logs"
    status = "Enabled"

    filter {
      prefix = "logs/"
    }

    transition {
      days          = 30
      storage_class = "GLACIER"
    }

    expiration {
      days = 90
    }
  }
}

resource "aws_kms_key" "it" {
  description         = "data"
  enable_key_rotation = true
  policy              = local.policy
}

resource "aws_kms_key" "spare" {}

resource "aws_ssm_parameter" "it" {
  name        = "/shop/password"
  type        = "SecureString"
  value       = "planted-parameter"
  description = "database"
}

resource "aws_ssm_parameter" "plain" {
  name           = "/shop/colour"
  type           = "String"
  insecure_value = "blue"
}

resource "aws_secretsmanager_secret" "it" {
  name        = "shop"
  description = "keys"
}
