import type { ParameterMetadata } from "@aws-sdk/client-ssm";
import { isBlank } from "../../../base/json";
import type { DeclaredResource } from "../../../code/hcl/types";
import { compact, text, type Attributes } from "../../../drift/attributes";
import { CloudError } from "../../transport";
import type { Aws } from "../api";
import { awsKind } from "../define";
import { mapped, type MappedField } from "../mapping";
import { setting, step } from "../steps";
import { fromPairs, tagCalls, toPairs } from "../tags";

const METADATA: MappedField<ParameterMetadata>[] = [
  { name: "type", api: "Type", fixed: "changing it decides whether the value is encrypted. Apply it with Terraform" },
  { name: "description", api: "Description", default: "" },
  { name: "allowed_pattern", api: "AllowedPattern", default: "" },
  // Intelligent tiering is a request; AWS answers with the tier that it chose.
  {
    name: "tier",
    api: "Tier",
    take: (tier) => (isBlank(tier) || tier === "Intelligent-Tiering" ? undefined : tier),
    when: (state) => !isBlank(state.tier),
    fixed: "an advanced parameter cannot become a standard one",
  },
];

const parameters = (api: Aws) => (page: { Parameters?: ParameterMetadata[] }) =>
  page.Parameters?.map((raw): Attributes => ({
    ...mapped(METADATA, { Tier: "Standard" as const, ...raw }),
    id: raw.Name,
    name: raw.Name,
    arn: raw.ARN ?? api.arn("ssm", `parameter/${raw.Name?.replace(/^\//, "")}`),
    key_id: raw.KeyId,
    data_type: raw.DataType,
  }));

async function readValue(api: Aws, live: Attributes): Promise<Attributes> {
  // One key that may not be used fails a whole batch, so each key has batches of its own.
  const WithDecryption = live.type === "SecureString";
  const reply = await api
    .batched(`parameters ${text(live.key_id)}`, 10, text(live.id), (Names) =>
      api.call("ssm", "GetParameters", { Names, WithDecryption }),
    )
    .catch((error: unknown) => {
      if (!WithDecryption || !(error instanceof CloudError) || error.failure !== "denied") throw error;
      throw new CloudError(
        "Access denied: the credentials lack ssm:GetParameters, or kms:Decrypt on the parameter's key.",
        "denied",
        { cause: error },
      );
    });
  const value = reply.Parameters?.find((one) => one.Name === live.id)?.Value;
  if (value === undefined) throw new CloudError("The parameter was deleted while it was being read.", "error");
  return { value, insecure_value: WithDecryption ? undefined : value };
}

/** After an import the state keeps both arguments, and refreshes only the one that the code sets. */
function isInsecure(state: Attributes, code?: DeclaredResource): boolean {
  return code ? code.get(["insecure_value"]).status !== "unset" : !isBlank(state.insecure_value);
}

const isWriteOnly = (state: Attributes): boolean =>
  state.has_value_wo === true || (isBlank(state.value) && isBlank(state.insecure_value));

export const parameter = awsKind({
  type: "aws_ssm_parameter",
  service: "ssm",
  displayName: (live) => text(live.id),
  fields: [
    // A write-only value is in no state, so there is nothing to compare it with.
    { name: "value", sensitive: true, when: (state, code) => !isInsecure(state, code) && !isWriteOnly(state) },
    { name: "insecure_value", sensitive: true, when: isInsecure },
    ...METADATA,
  ],
  tagging: {
    bulkType: "ssm:parameter",
    read: async (api, live) =>
      fromPairs(
        (await api.call("ssm", "ListTagsForResource", { ResourceType: "Parameter", ResourceId: text(live.id) }))
          .TagList,
      ),
    write: tagCalls(
      ({ id }, tags, summary) =>
        step("ssm", "AddTagsToResource", { ResourceType: "Parameter", ResourceId: id, Tags: toPairs(tags) }, summary),
      ({ id }, TagKeys, summary) =>
        step("ssm", "RemoveTagsFromResource", { ResourceType: "Parameter", ResourceId: id, TagKeys }, summary),
    ),
    permissions: { read: ["ListTagsForResource"], write: ["AddTagsToResource", "RemoveTagsFromResource"] },
  },
  list: (api) => api.pages("ssm", "DescribeParameters", { MaxResults: 50 }, parameters(api)),
  async get(api, id) {
    const ParameterFilters = [{ Key: "Name", Option: "Equals", Values: [id] }];
    // AWS reads `name` and `/name` as one parameter.
    const found = await api.all("ssm", "DescribeParameters", { ParameterFilters }, parameters(api));
    return found.find((one) => one.id === id) ?? found[0];
  },
  details: [{ fields: ["value", "insecure_value"], read: readValue }],
  revert(request, { steps }) {
    const { id: Name, live, value, changes } = request;
    const wanted =
      value(changes("insecure_value") ? "insecure_value" : "value") ??
      request.refuse("The parameter's value was not read, and AWS takes no change without it.");
    const kept = compact({ Type: live.type, KeyId: live.key_id, DataType: live.data_type, Tier: live.tier });
    const input = {
      Name,
      Value: request.secret("value", text(wanted)),
      Description: value("description"),
      AllowedPattern: value("allowed_pattern"),
      ...kept,
      Overwrite: true,
    };
    steps.push(step("ssm", "PutParameter", input, setting(request)));
  },
  inventory: true,
  cloudFormationType: "AWS::SSM::Parameter",
  adopt: { arguments: ["name"], finish: (body) => ({ ...body, value: "kept-outside-terraform", $ignore: ["value"] }) },
  reads: ["DescribeParameters", "GetParameters"],
  writes: ["PutParameter"],
  deletedBy: ["DeleteParameter", "DeleteParameters"],
  notCompared: "the KMS key, a write-only value",
});
