import { cpSync } from "node:fs";
import { DescribeInstancesCommand, EC2Client, ModifyInstanceAttributeCommand } from "@aws-sdk/client-ec2";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { PutParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { type Moto, tempFolder, tempRepository, terraformIn } from "../../support";

export const BUCKET = "states";
export const PLANTED = "planted-Pa55word";
export const ROTATED = "rotated-Pa55word";

const FILES = {
  "envs/prod/main.tf": `terraform {
  backend "s3" {
    bucket         = "${BUCKET}"
    key            = "prod.tfstate"
    region         = "us-east-1"
    use_lockfile   = true
    use_path_style = true
  }
}

provider "aws" {}

variable "size" {}
variable "password" {
  sensitive = true
}

module "web" {
  source = "../../modules/web"
  size   = var.size
}

resource "aws_ssm_parameter" "password" {
  name  = "/app/password"
  type  = "SecureString"
  value = var.password
}
`,
  "modules/web/main.tf": `variable "size" {}

resource "aws_instance" "this" {
  ami           = "ami-03cf127a"
  instance_type = var.size
}
`,
};

const tfvars = (size: string) => ({ "envs/prod/terraform.tfvars": `password = "${PLANTED}"\nsize     = "${size}"\n` });

/** One stack, applied by real Terraform to S3, then changed behind its back. */
export async function driftedEstate(moto: Moto) {
  const repository = await tempRepository({ ...FILES, ...tfvars("t3.small") });
  const commit = await repository.commit("Give the web server more memory", tfvars("t3.medium"));
  await new S3Client(moto.config()).send(new CreateBucketCommand({ Bucket: BUCKET }));
  const checkout = await tempFolder();
  cpSync(repository.path, checkout, { recursive: true });
  const terraform = terraformIn(`${checkout}/envs/prod`, { binary: "terraform", env: moto.env });
  await terraform.init();
  await terraform.apply();

  const ec2 = new EC2Client(moto.config());
  const InstanceId = (await ec2.send(new DescribeInstancesCommand())).Reservations![0]!.Instances![0]!.InstanceId;
  await ec2.send(new ModifyInstanceAttributeCommand({ InstanceId, InstanceType: { Value: "t3.large" } }));
  await new SSMClient(moto.config()).send(
    new PutParameterCommand({ Name: "/app/password", Type: "SecureString", Value: ROTATED, Overwrite: true }),
  );
  return { repository, commit };
}
