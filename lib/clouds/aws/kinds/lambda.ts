import type { FunctionConfiguration } from "@aws-sdk/client-lambda";
import { isBlank } from "../../../base/json";
import { block, record, text, type Attributes } from "../../../drift/attributes";
import { CloudError } from "../../transport";
import { awsKind } from "../define";
import { mapped, unsetIfEmpty, type MappedField } from "../mapping";
import { changedParameters, setting, step, until } from "../steps";
import { tagCalls } from "../tags";

const SETTINGS: MappedField<FunctionConfiguration>[] = [
  { name: "runtime", api: "Runtime", default: "" },
  { name: "handler", api: "Handler", default: "" },
  { name: "memory_size", api: "MemorySize", default: 128 },
  { name: "timeout", api: "Timeout", default: 3 },
  { name: "role", api: "Role" },
  { name: "description", api: "Description", default: "" },
];

const shape = (raw: FunctionConfiguration): Attributes => ({
  ...mapped(SETTINGS, raw),
  id: raw.FunctionName,
  function_name: raw.FunctionName,
  arn: raw.FunctionArn?.replace(/:\$LATEST$/, ""),
  package_type: raw.PackageType,
  code_sha256: raw.CodeSha256,
  kms_key_arn: raw.KMSKeyArn,
  layers: (raw.Layers ?? []).map((layer) => layer.Arn!),
  environment: block(raw.Environment?.Variables, (variables) => ({ variables })),
  environment_error: raw.Environment?.Error?.ErrorCode,
  tracing_config: [{ mode: raw.TracingConfig?.Mode ?? "PassThrough" }],
  vpc_config: raw.VpcConfig?.SubnetIds?.length
    ? [{ subnet_ids: raw.VpcConfig.SubnetIds, security_group_ids: raw.VpcConfig.SecurityGroupIds ?? [] }]
    : [],
  dead_letter_config: block(raw.DeadLetterConfig?.TargetArn, (target_arn) => ({ target_arn })),
});

export const lambdaFunction = awsKind({
  type: "aws_lambda_function",
  service: "lambda",
  displayName: (live) => text(live.id),
  fields: [
    ...SETTINGS,
    { name: "environment.variables", api: "Environment", rule: "map", default: {}, sensitive: true },
    { name: "layers", api: "Layers", default: [] },
    { name: "tracing_config.mode", api: "TracingConfig", take: unsetIfEmpty },
    {
      name: "reserved_concurrent_executions",
      default: -1,
      events: ["PutFunctionConcurrency", "DeleteFunctionConcurrency"],
    },
  ],
  tagging: {
    bulkType: "lambda:function",
    read: async (api, live) => (await api.call("lambda", "ListTags", { Resource: text(live.arn) })).Tags ?? {},
    write: tagCalls(
      ({ live }, Tags, summary) => step("lambda", "TagResource", { Resource: live.arn, Tags }, summary),
      ({ live }, TagKeys, summary) => step("lambda", "UntagResource", { Resource: live.arn, TagKeys }, summary),
    ),
    permissions: { read: ["ListTags"], write: ["TagResource", "UntagResource"] },
  },
  list: (api) => api.pages("lambda", "ListFunctions", {}, (page) => page.Functions?.map(shape)),
  get: (api, id) =>
    api.find("lambda", "GetFunctionConfiguration", { FunctionName: id }).then((raw) => raw && shape(raw)),
  details: [
    {
      fields: ["environment.variables"],
      async read(_api, live) {
        // Lambda answers without the variables, and without failing, when it may not decrypt them.
        if (live.environment_error)
          throw new CloudError("Access denied: the credentials lack kms:Decrypt on the function's key.", "denied");
        return {};
      },
    },
    {
      fields: ["reserved_concurrent_executions"],
      async read(api, live) {
        const reply = await api.call("lambda", "GetFunctionConcurrency", { FunctionName: text(live.id) });
        return { reserved_concurrent_executions: reply.ReservedConcurrentExecutions ?? -1 };
      },
    },
  ],
  revert(request, { steps }) {
    const { id: FunctionName, value, changes } = request;
    const input: Attributes = { ...changedParameters(SETTINGS, request) };
    if (changes("layers")) input.Layers = value("layers");
    if (changes("tracing_config.mode")) input.TracingConfig = { Mode: text(value("tracing_config.mode")) };
    if (changes("environment.variables")) {
      if (request.live.environment_error) request.refuse("The function's environment could not be decrypted.");
      input.Environment = {
        Variables: request.secret("environment.variables", record(value("environment.variables"))),
      };
    }
    if (!isBlank(input)) {
      const read = step("lambda", "GetFunctionConfiguration", { FunctionName }, "Wait until the update has finished");
      steps.push(
        step("lambda", "UpdateFunctionConfiguration", { FunctionName, ...input }, setting(request)),
        until(read, "LastUpdateStatus", ["Successful", null], 300),
      );
    }
    if (!changes("reserved_concurrent_executions")) return;
    const ReservedConcurrentExecutions = value("reserved_concurrent_executions");
    steps.push(
      ReservedConcurrentExecutions === -1
        ? step("lambda", "DeleteFunctionConcurrency", { FunctionName }, "Remove the concurrency limit")
        : step(
            "lambda",
            "PutFunctionConcurrency",
            { FunctionName, ReservedConcurrentExecutions },
            "Set the concurrency limit",
          ),
    );
  },
  inventory: true,
  adopt: {
    arguments: ["function_name", "package_type", "kms_key_arn", "vpc_config", "dead_letter_config"],
    blocks: ["tracing_config", "vpc_config", "dead_letter_config"],
    finish(body) {
      // The provider insists on a source for the code, which the cloud does not remember.
      const source = body.package_type === "Image" ? "image_uri" : "filename";
      return { ...body, [source]: "deployed-outside-terraform", $ignore: [source, "publish"] };
    },
  },
  reads: ["ListFunctions", "GetFunctionConfiguration", "GetFunctionConcurrency"],
  writes: [
    "UpdateFunctionConfiguration",
    "PutFunctionConcurrency",
    "DeleteFunctionConcurrency",
    "iam:PassRole",
    "lambda:GetLayerVersion",
  ],
  deletedBy: ["DeleteFunction"],
  notCompared: "VPC, logging and storage settings, code signing",
});
