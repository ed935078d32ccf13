/** Turns the chosen differences of a resource into what its arguments have to become. */
import { childOf, type Json, type JsonObject } from "../../../../base/json";
import type { DeclaredResource, ValuePath } from "../../../../code/hcl/types";
import { items } from "../../../../drift/attributes";
import { overlapsAny } from "../../../../drift/compare";
import { fieldName } from "../../../../drift/compare-plan";
import { pathOf } from "../../../../drift/declared";
import type { Difference } from "../../../../drift/difference";
import { fieldValue, findField } from "../../../../drift/field-values";
import { isSameField } from "../../../../drift/reconcile";
import { RULES } from "../../../../drift/rules";
import type { BlockSchema } from "../../../../providers/types";
import { declaredConfig } from "../../../../readers/provider/declared-config";
import { settableValues } from "../../../../readers/provider/schema-values";
import type { ComparedResource } from "../../../../scan/types";
import { secretLooking } from "../../../plan/secret-values";
import { changesBetween, fieldOf, holding, isMerged, valueAtPath, type ValueChange } from "../../../plan/value-changes";
import type { Failure } from "../proof/refusal";
import { wantedBlocks } from "./rule-blocks";
import { Spellings } from "./spellings";
import { stepOf, type Goal, type Step } from "./step";
import { stepsBetween } from "./steps-between";

/** `schema` is the provider's, where one has planned the resource. */
export function goalsFor(
  resource: ComparedResource,
  chosen: Difference[],
  secrets: string[],
  schema?: BlockSchema,
): Goal[] {
  const planned: Difference[] = [];
  const goals = chosen.flatMap((difference): Goal[] => {
    const own = tagGoal(difference) ?? rulesGoal(resource, difference);
    if (own) return [own];
    if (!schema) return [fieldGoal(resource, difference)];
    planned.push(difference);
    return [];
  });
  return schema && planned.length > 0 ? [...plannedGoals(resource, planned, secrets, schema), ...goals] : goals;
}

/** For an argument that the provider does not take beside a new one. */
export function unsetGoal(name: string): Goal {
  const steps = (declared: DeclaredResource): Step[] =>
    declared.get([name]).status === "unset" ? [] : [stepOf(declared, { path: [name], value: null })];
  return { fields: [], steps };
}

function refused({ field }: Difference, failure: Failure): Goal {
  return { fields: [field], steps: () => [failure] };
}

/** A default tag is changed in the provider only if nothing else has it. Otherwise the resource gets its own. */
function tagGoal({ field, live }: Difference): Goal | undefined {
  if (!field.startsWith("tags.")) return undefined;
  const path = ["tags", field.slice("tags.".length)];
  const steps = (declared: DeclaredResource): Step[] => {
    const inherited = declared.provider && {
      body: declared.provider,
      wish: { path: ["default_tags", 0, ...path], value: live },
    };
    const own = { body: declared, wish: { path, value: live } };
    const [holder, below] = [own, inherited ?? []]
      .flat()
      .filter(({ body, wish }) => body.get(wish.path).status !== "unset");
    const now = holder?.body.get(holder.wish.path);
    if (now ? now.status === "known" && live !== null && String(now.value) === live : live === null) return [];
    if (live === null) return [holder, below].flatMap((option) => (option ? [{ options: [option] }] : []));
    return [{ options: holder && holder !== own ? [holder, own] : [own] }];
  };
  return { fields: [field], steps };
}

function rulesGoal({ subject, declared, instance }: ComparedResource, difference: Difference): Goal | undefined {
  const field = findField(subject!.kind, difference.field)?.field;
  if (!field?.asBlocks) return undefined;
  const { name } = field;
  if (difference.unset && !RULES.set.same(difference.added, fieldValue(field, subject!.live))) {
    const why = `it has no ${name} block, and one would make Terraform delete those that other resources own`;
    return refused(difference, { why, at: declared!.block });
  }
  const blocksOf = (code: DeclaredResource): Json[] => items(declaredConfig(code, instance!.attributes).config[name]);
  const wanted = wantedBlocks(field, blocksOf(declared!), difference, subject!.live.id ?? null);
  return {
    fields: [difference.field],
    steps: (body, replacesBlocks) =>
      stepsBetween({ body, blockNames: [name], replacesBlocks }, [name], blocksOf(body), wanted),
  };
}

/** Without a provider, only a field that the code spells as the cloud does can be written. */
function fieldGoal({ subject, instance }: ComparedResource, difference: Difference): Goal {
  const { field, key } = findField(subject!.kind, difference.field) ?? {};
  const at = difference.trace?.().source;
  if (!field || field.reshaped)
    return refused(difference, { why: "only the provider knows how to write it. Use a full scan", at });
  const path: ValuePath = [...pathOf(field, subject!.state), ...(key === undefined ? [] : [key])];
  const steps = (body: DeclaredResource): (Step | Failure)[] => {
    const { config } = declaredConfig(body, instance!.attributes);
    const absent = path.findIndex(
      (step, depth) => step === 0 && valueAtPath(config, path.slice(0, depth + 1)) === null,
    );
    if (absent < 0) return stepsBetween({ body }, path, valueAtPath(config, path), difference.live);
    const value = path
      .slice(absent + 1)
      .reduceRight<Json>((inner, step) => (step === 0 ? [inner] : { [step]: inner }), difference.live);
    if (path.lastIndexOf(0) > absent) return [{ why: "it needs new blocks, which only a full scan can write", at }];
    return [stepOf(body, { path: path.slice(0, absent), value, adds: "block" }, () => value as JsonObject)];
  };
  return { fields: [difference.field], steps };
}

/** Each argument becomes what the provider plans for it, but with the live values of the chosen fields. */
function plannedGoals(
  { plan, subject, result, differences }: ComparedResource,
  chosen: Difference[],
  secrets: string[],
  schema: BlockSchema,
): Goal[] {
  const [planned, live, state] = [plan!.planned, plan!.own!.live, plan!.own!.state].map((values) =>
    settableValues(schema, values as JsonObject),
  ) as [JsonObject, JsonObject, JsonObject];
  const isSecret = (path: ValuePath, value: Json): boolean =>
    overlapsAny(path, plan!.sensitivePaths) ||
    secretLooking(result.type, { [fieldName(path)]: value }, secrets).length > 0;
  const changes = changesBetween(schema, planned, live, plan!.unknownPaths).filter((one) => !isMerged(one));
  const owners = (change: ValueChange): Difference[] =>
    chosen.filter((difference) => isSameField(subject!.kind, difference, { field: fieldOf(change) }));
  const held = changes.filter((change) => owners(change).length > 0);
  const names = [...new Set(held.map(({ path }) => path[0]!))];
  const free = changes.filter((change) => !held.includes(change));
  const isReported = (change: ValueChange): boolean =>
    differences.some((difference) => isSameField(subject!.kind, difference, { field: fieldOf(change) }));
  // Such as the key beside a bucket's new kind of encryption, which the provider takes from the cloud without a word.
  const moved = changesBetween(schema, state, live).filter((change) => {
    const { path, from, to } = change;
    const isLeftAlone = owners(change).length === 0 && isReported(change);
    return names.includes(path[0]!) && !from && typeof to === "string" && !isLeftAlone && !isSecret(path, to);
  });
  const wanted = holding(planned, live, [...held, ...moved], free);
  const spellings = new Spellings(plan!.own!.config as JsonObject, planned, plan!.unknownPaths, moved.map(fieldOf));
  return names.map((name) => ({
    fields: [
      ...new Set(
        held
          .filter(({ path }) => path[0] === name)
          .flatMap(owners)
          .map(({ field }) => field),
      ),
    ],
    steps(body, replacesBlocks) {
      const config = settableValues(schema, declaredConfig(body, state).config);
      return stepsBetween({ body, schema, spellings, replacesBlocks }, [name], childOf(config, name), wanted[name]);
    },
  }));
}
