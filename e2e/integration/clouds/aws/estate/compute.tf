locals {
  image = "ami-12c6146b"
}

resource "aws_iam_instance_profile" "it" {
  name = "web"
}

resource "aws_instance" "it" {
  ami                    = local.image
  instance_type          = "t3.medium"
  subnet_id              = aws_subnet.zone[0].id
  vpc_security_group_ids = [aws_security_group.spare.id]
  iam_instance_profile   = aws_iam_instance_profile.it.name
  source_dest_check      = true
  tags                   = { Name = "web" }

  metadata_options {
    http_tokens = "required"
  }
}

resource "aws_instance" "spare" {
  ami           = local.image
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.zone[0].id
}

resource "aws_ebs_volume" "it" {
  availability_zone = "us-east-1a"
  size              = 20
  type              = "gp3"
  iops              = 3000
  throughput        = 125
}

resource "aws_eip" "it" {
  instance = aws_instance.spare.id
}

resource "aws_launch_template" "it" {
  name          = "workers"
  image_id      = local.image
  instance_type = "t3.micro"

  # moto does not give this back as it was sent.
  lifecycle {
    ignore_changes = [tag_specifications]
  }
}

resource "aws_autoscaling_group" "it" {
  name                      = "workers"
  min_size                  = 0
  max_size                  = 6
  desired_capacity          = 0
  health_check_type         = "EC2"
  default_cooldown          = 300
  vpc_zone_identifier       = [aws_subnet.zone[0].id]
  wait_for_capacity_timeout = "0"

  launch_template {
    id      = aws_launch_template.it.id
    version = "1"
  }

  tag {
    key                 = "Name"
    value               = "worker"
    propagate_at_launch = true
  }
}

resource "aws_lambda_function" "it" {
  function_name = "mailer"
  role          = aws_iam_role.shared.arn
  runtime       = "nodejs20.x"
  handler       = "index.handler"
  filename      = "function.zip"

  environment {
    variables = { TOKEN = "planted-token", MODE = "live" }
  }

  tracing_config {
    mode = "PassThrough"
  }
}

resource "aws_ecs_cluster" "it" {
  name = "apps"
}

resource "aws_ecs_task_definition" "it" {
  count                 = 2
  family                = "web-${count.index}"
  network_mode          = "awsvpc"
  container_definitions = jsonencode([{ name = "web", image = "nginx", memory = 128, essential = true }])
}

resource "aws_ecs_service" "it" {
  name            = "web"
  cluster         = aws_ecs_cluster.it.id
  task_definition = aws_ecs_task_definition.it[0].arn
  desired_count   = 2

  network_configuration {
    subnets         = [aws_subnet.zone[0].id]
    security_groups = [aws_security_group.spare.id]
  }
}

resource "aws_ecr_repository" "it" {
  name = "web"

  image_scanning_configuration {
    scan_on_push = true
  }
}
