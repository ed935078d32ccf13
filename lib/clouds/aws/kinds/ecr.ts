import type { Repository } from "@aws-sdk/client-ecr";
import { block, text, type Attributes } from "../../../drift/attributes";
import { awsKind } from "../define";
import { step } from "../steps";
import { fromPairs, tagCalls, toPairs } from "../tags";

const SCAN_ON_PUSH = "image_scanning_configuration.scan_on_push";

const shape = (raw: Repository): Attributes => ({
  id: raw.repositoryName,
  name: raw.repositoryName,
  arn: raw.repositoryArn,
  image_tag_mutability: raw.imageTagMutability ?? "MUTABLE",
  image_scanning_configuration: [{ scan_on_push: raw.imageScanningConfiguration?.scanOnPush ?? false }],
  encryption_configuration: block(raw.encryptionConfiguration, (one) => ({
    encryption_type: one.encryptionType,
    kms_key: one.kmsKey,
  })),
});

export const repository = awsKind({
  type: "aws_ecr_repository",
  service: "ecr",
  displayName: (live) => text(live.id),
  fields: [
    { name: "image_tag_mutability", default: "MUTABLE", events: ["PutImageTagMutability"] },
    { name: SCAN_ON_PUSH, default: false, events: ["PutImageScanningConfiguration"] },
  ],
  tagging: {
    read: async (api, live) =>
      fromPairs((await api.call("ecr", "ListTagsForResource", { resourceArn: text(live.arn) })).tags),
    write: tagCalls(
      ({ live }, tags, summary) => step("ecr", "TagResource", { resourceArn: live.arn, tags: toPairs(tags) }, summary),
      ({ live }, tagKeys, summary) => step("ecr", "UntagResource", { resourceArn: live.arn, tagKeys }, summary),
    ),
    permissions: { read: ["ListTagsForResource"], write: ["TagResource", "UntagResource"] },
  },
  list: (api) =>
    api.pages("ecr", "DescribeRepositories", { maxResults: 1000 }, (page) => page.repositories?.map(shape)),
  get: async (api, id) =>
    (await api.find("ecr", "DescribeRepositories", { repositoryNames: [id] }))?.repositories?.map(shape)[0],
  revert({ id: repositoryName, value, changes, refuse }, { steps }) {
    if (changes("image_tag_mutability")) {
      const imageTagMutability = text(value("image_tag_mutability"));
      if (imageTagMutability.endsWith("_WITH_EXCLUSION"))
        refuse("Its exclusion filters are not read. Apply it with Terraform.");
      steps.push(
        step(
          "ecr",
          "PutImageTagMutability",
          { repositoryName, imageTagMutability },
          `Make tags ${imageTagMutability.toLowerCase()}`,
        ),
      );
    }
    if (changes(SCAN_ON_PUSH)) {
      const imageScanningConfiguration = { scanOnPush: value(SCAN_ON_PUSH) };
      steps.push(
        step(
          "ecr",
          "PutImageScanningConfiguration",
          { repositoryName, imageScanningConfiguration },
          "Set scanning on push",
        ),
      );
    }
  },
  inventory: true,
  cloudFormationType: "AWS::ECR::Repository",
  adopt: {
    arguments: ["name", "encryption_configuration"],
    blocks: ["image_scanning_configuration", "encryption_configuration"],
  },
  reads: ["DescribeRepositories"],
  writes: ["PutImageTagMutability", "PutImageScanningConfiguration"],
  deletedBy: ["DeleteRepository"],
});
