# What changes during the test, and is no drift.
resource "aws_instance" "it" {
  ami           = "ami-12c6146b"
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.it.id
}
resource "aws_network_interface_sg_attachment" "it" {
  security_group_id    = aws_security_group.it.id
  network_interface_id = aws_instance.it.primary_network_interface_id
}
resource "aws_launch_template" "it" {
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
}
resource "aws_autoscaling_group" "it" {
  name                      = "pool"
  min_size                  = 0
  max_size                  = 1
  availability_zones        = ["us-east-1a"]
  wait_for_capacity_timeout = "0"
  launch_template {
    id      = aws_launch_template.it.id
    version = "1"
  }
}
import {
  to = aws_ssm_parameter.colour
  id = "/shop/colour"
}
resource "aws_ssm_parameter" "colour" {
  name           = "/shop/colour"
  type           = "String"
  insecure_value = "green"
}

# The other stack manages it too.
resource "aws_cloudwatch_log_group" "twice" {
  name              = "twice"
  retention_in_days = 7
}
