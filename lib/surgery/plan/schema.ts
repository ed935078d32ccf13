/** The plan: what is approved, and all that runs. Stored, so only add optional fields. It holds no secret. */
import { z } from "zod";
import { stateLocationSchema } from "../../backends/location";
import type { Json } from "../../base/json";

export const SURGERY_KINDS = ["revert", "accept", "excise", "adopt"] as const;
export type SurgeryKind = (typeof SURGERY_KINDS)[number];

export const MAX_TARGETS = 100;

const json = z.json() as z.ZodType<Json>;

const importAs = z.object({ id: z.string().max(4096).optional(), identity: z.record(z.string(), json).optional() });

export const surgeryRequestSchema = z.object({
  kind: z.enum(SURGERY_KINDS),
  /** Excise takes one. */
  targets: z
    .array(
      z.object({
        /** An instance's address, or a CRN. */
        target: z.string().max(4096),
        /** Without them, every drifted field. */
        fields: z.array(z.string().max(1024)).max(500).optional(),
        /** For an adoption: what the inventory says that the resource is imported by. */
        importAs: importAs.optional(),
        /** And what it lists as belonging to it. */
        parts: z.array(z.object({ type: z.string().max(256), name: z.string().max(4096), importAs })).optional(),
      }),
    )
    .min(1)
    .max(MAX_TARGETS),
  /** Revert through a saved Terraform plan. */
  deep: z.boolean().optional(),
});
export type SurgeryRequest = z.infer<typeof surgeryRequestSchema>;

const changeSchema = z.object({ field: z.string(), from: json, to: json, sensitive: z.boolean().optional() });
export type PlannedChange = z.infer<typeof changeSchema>;

const subjectSchema = z.object({
  address: z.string(),
  type: z.string(),
  crn: z.string().optional(),
  action: z.enum(["update", "create", "delete", "replace", "forget", "restore", "import"]),
  changes: z.array(changeSchema),
  /** Of an adoption that a provider wrote. */
  importId: z.string().optional(),
});
/** A resource that the plan touches. */
export type Subject = z.infer<typeof subjectSchema>;

const callSchema = z.looseObject({
  service: z.string(),
  action: z.string(),
  input: z.record(z.string(), json),
  summary: z.string(),
});

const cloudOperationSchema = z.object({
  type: z.literal("cloud"),
  /** A resource comes twice when its provider changes some fields and our own calls the others. */
  resources: z.array(
    z.object({
      address: z.string(),
      crn: z.string(),
      /** Of the live and wanted values, secret ones too. */
      fingerprint: z.string(),
      region: z.string(),
      steps: z.array(callSchema),
      /** Run even after a failure. */
      always: z.array(callSchema),
      /** Makes the change in place of `steps`. `recomputed` are known only afterwards. */
      provider: z.object({ source: z.string(), version: z.string(), recomputed: z.array(z.string()) }).optional(),
    }),
  ),
});
export type CloudOperation = z.infer<typeof cloudOperationSchema>;

const stateOperationSchema = z.object({
  type: z.literal("state"),
  action: z.enum(["remove", "restore"]),
  address: z.string(),
  /** Of the current and deposed objects at the address. */
  fingerprint: z.string(),
});
export type StateOperation = z.infer<typeof stateOperationSchema>;

const spliceSchema = z.object({ start: z.int(), end: z.int(), text: z.string() });
export type Splice = z.infer<typeof spliceSchema>;

const codeOperationSchema = z.object({
  type: z.literal("code"),
  commit: z.string(),
  branch: z.string(),
  /** The branch exists, and takes the new commit only while it is at `commit`. */
  extendsBranch: z.literal(true).optional(),
  message: z.string(),
  /** Applied in order, each to the result of the last. */
  files: z.array(z.object({ path: z.string(), splices: z.array(spliceSchema) })),
});
export type CodeOperation = z.infer<typeof codeOperationSchema>;

const terraformOperationSchema = z.object({
  type: z.literal("terraform"),
  commit: z.string().optional(),
  /** SHA-256 of the saved plan, which is kept encrypted beside the backups. */
  digest: z.string(),
  serial: z.int(),
  /** Of the values that Terraform found in the cloud. */
  fingerprint: z.string(),
});
export type TerraformOperation = z.infer<typeof terraformOperationSchema>;

const excerptSchema = z.object({
  file: z.string(),
  language: z.enum(["hcl", "json"]),
  /** The number of the first line. */
  line: z.int(),
  before: z.string(),
  after: z.string(),
});
export type Excerpt = z.infer<typeof excerptSchema>;

export const planSchema = z.object({
  formatVersion: z.literal(1),
  id: z.uuid(),
  kind: z.enum([...SURGERY_KINDS, "undo"]),
  /** Absent for an undo. */
  request: surgeryRequestSchema.optional(),
  /** The id of the surgery that this one undoes. */
  undoes: z.uuid().optional(),
  stackName: z.string(),
  createdAt: z.iso.datetime(),
  title: z.string(),
  location: stateLocationSchema,
  lineage: z.string(),
  /** Absent when the sweep alone read the cloud. Checking again reads as the plan did. */
  depth: z.literal("full").optional(),
  subjects: z.array(subjectSchema),
  operation: z.discriminatedUnion("type", [
    cloudOperationSchema,
    stateOperationSchema,
    codeOperationSchema,
    terraformOperationSchema,
  ]),
  /** What will happen, in sentences. */
  effects: z.array(z.string()),
  warnings: z.array(z.string()),
  /** Other instances that the edit would change. Going on takes an explicit choice. */
  shared: z.array(z.object({ stack: z.string(), address: z.string().optional(), fields: z.array(z.string()) })),
  /** Its resources that other states manage too. Going on takes the same choice. */
  alsoManaged: z.array(z.object({ address: z.string(), by: z.array(z.string()) })).optional(),
  /** What a bulk repair asked for and could not plan. `request` is without these. */
  leftOut: z.array(z.object({ target: z.string(), field: z.string().optional(), why: z.string() })).optional(),
  /** The drift that an accept leaves to a person, as `address: field`. Absent from one that was never proved. */
  handEdits: z.array(z.string()).optional(),
  /** Redacted. */
  excerpts: z.array(excerptSchema),
  patch: z.string().optional(),
  /** The pull or merge request that will be opened. */
  changeRequest: z.object({ project: z.string(), base: z.string() }).optional(),
});
export type Plan = z.infer<typeof planSchema>;

/** What one kind of surgery works out; the rest of a plan is common to all. */
export type Draft = Pick<Plan, "title" | "subjects" | "operation" | "effects" | "warnings"> &
  Partial<Pick<Plan, "shared" | "handEdits" | "excerpts" | "patch" | "changeRequest">>;

/** The addresses that a person must type before the plan may go on. */
export function destroyedBy(plan: Pick<Plan, "subjects">): string[] {
  return plan.subjects
    .filter(({ action }) => action === "delete" || action === "replace")
    .map(({ address }) => address);
}

/** A sentence for each resource that another state manages too. */
export function describeAlsoManaged({ alsoManaged = [] }: Pick<Plan, "alsoManaged">): string[] {
  return alsoManaged.map(
    ({ address, by }) => `${address} is also managed by ${by.join(", ")}, whose code may want another value.`,
  );
}

export function canBeUndone(plan: Pick<Plan, "kind" | "operation">): boolean {
  return plan.kind !== "undo" && (plan.operation.type === "cloud" || plan.operation.type === "state");
}
