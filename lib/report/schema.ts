/** Checks a report that comes from outside. Fields that this release does not know are dropped. */
import { z } from "zod";
import type { Json } from "../base/json";
import { MAX_IGNORE_RULES } from "./ignore-rules";
import { inScope } from "./scope";
import { summarize } from "./summary";
import { SEVERITIES } from "./severity";
import { CAUSES, type Evidence, NOT_SEARCHED_CAUSES, type Report, RESOURCE_STATUSES, type StepKind } from "./types";

const label = z.string().max(4096);
const sentence = z.string().max(65_536);
const sha = z.string().regex(/^[\da-f]{40}([\da-f]{24})?$/);
const line = z.number().int().min(1);
const count = z.number().int().min(0);
const time = z.iso.datetime({ offset: true });
const json = z.custom<Json>((value) => value !== undefined);

const location = z.object({
  file: label,
  line,
  endLine: line.optional(),
  commit: sha.nullable(),
  blame: z.enum(["uncommitted", "shallow", "untracked"]).optional(),
  submodule: z.object({ path: label, commit: sha.optional(), url: label.optional() }).optional(),
});
const step = location.partial().extend({ kind: label.transform((kind) => kind as StepKind), label: sentence });
const actor = z.object({
  name: label,
  arn: label.optional(),
  event: label,
  eventId: label,
  time,
  via: z.enum(["console", "cli", "terraform", "suture", "tool"]).optional(),
  tool: label.optional(),
});

const ignoreRule = z.object({
  address: label.min(1),
  field: label.min(1),
  reason: label.min(1),
  expiresAt: time.optional(),
  coversCritical: z.boolean(),
  file: label.min(1),
  line,
});

const change = z.object({
  field: label.min(1),
  declared: json,
  state: json,
  live: json,
  cause: z.enum(CAUSES),
  declaredUnknown: sentence.optional(),
  unset: z.boolean().optional(),
  forcesReplacement: z.boolean().optional(),
  sensitive: z.boolean().optional(),
  rating: z.object({ severity: z.enum(SEVERITIES), rule: label }).optional(),
  added: z.array(json).optional(),
  removed: z.array(json).optional(),
  stray: z.boolean().optional(),
  source: location.optional(),
  origin: location.optional(),
  origins: z.array(location).optional(),
  trail: z.array(step).optional(),
  actor: actor.optional(),
});

const importAs = z.object({ id: label.optional(), identity: z.record(label, json).optional() });
const labels = z.array(label);
const search = z.object({
  account: label,
  regions: labels,
  types: labels,
  taggedIn: labels,
  index: z.object({ name: label, types: labels }).optional(),
  notSearched: z.array(
    z.object({ cause: z.enum(NOT_SEARCHED_CAUSES), reason: sentence, regions: labels.optional(), types: labels }),
  ),
});

const resource = z
  .object({
    address: label.min(1).optional(),
    type: label,
    crn: label.min(1).optional(),
    module: label.optional(),
    account: label.optional(),
    region: label.optional(),
    name: label.optional(),
    exposure: sentence.optional(),
    importAs: importAs.optional(),
    arn: label.optional(),
    adoptedBy: label.optional(),
    parts: z.array(z.object({ type: label, name: label, importAs })).optional(),
    status: z.enum(RESOURCE_STATUSES),
    reason: sentence.optional(),
    failed: z.boolean().optional(),
    changes: z.array(change),
    ignored: z.array(change).optional(),
    compared: z.array(label).optional(),
    notCompared: z.array(label).optional(),
    fellBack: z.boolean().optional(),
    assumed: z.array(label).optional(),
    unread: z.record(label, sentence).optional(),
    notChecked: z.record(label, sentence).optional(),
    alsoManagedBy: z.array(sentence).optional(),
    notes: z.array(sentence).optional(),
    source: location.optional(),
    actor: actor.optional(),
  })
  .refine(({ address, crn }) => address ?? crn, "A resource needs an address or a CRN.");

/** The counts are worked out again, not taken on trust. */
export const reportSchema = z
  .object({
    formatVersion: z.literal(1, "This server reads reports of format version 1. Upgrade it."),
    stackName: z.string().trim().min(1).max(200),
    resources: z
      .array(resource)
      .refine(
        (all) => new Set(all.map(({ address, crn }) => address ?? crn)).size === all.length,
        "A resource is listed twice.",
      ),
    mode: z.enum(["sweep", "full", "deep", "library"]),
    scope: z.object({ addresses: z.array(label.min(1)).max(10_000) }).optional(),
    listsUnmanaged: z.boolean().optional(),
    searches: z.array(search).optional(),
    ignoreRules: z.array(ignoreRule).max(MAX_IGNORE_RULES).optional(),
    startedAt: time,
    commit: sha.optional(),
    state: z.object({ lineage: label, serial: z.number(), terraformVersion: label }).optional(),
    commits: z.record(sha, z.object({ sha, author: label, email: label, date: time, subject: sentence })),
    knowledge: z
      .object({
        known: count,
        total: count,
        wanted: z.array(z.object({ variable: label, values: count, reason: sentence })),
      })
      .optional(),
    diagnostics: z.array(
      z.object({
        severity: z.enum(["error", "warning"]),
        message: sentence,
        incomplete: z.boolean().optional(),
        fellBack: z.boolean().optional(),
        file: label.optional(),
        line: line.optional(),
      }),
    ),
  })
  .refine(
    ({ scope, resources }) => resources.every(({ address, crn = "" }) => inScope(scope, address ?? crn)),
    "The report lists a resource outside its scope. Add the address to the scope, or leave the resource out.",
  )
  .transform((report): Report => ({ ...report, ...summarize(report.resources) }));

export const evidenceSchema = z.object({
  files: z.record(label, z.string()),
  diffs: z.array(z.object({ commit: sha, file: label, before: z.string(), after: z.string() })),
}) satisfies z.ZodType<Evidence>;
