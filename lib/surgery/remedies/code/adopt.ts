import { posix } from "node:path";
import { UserError, isUserError } from "../../../base/user-error";
import {
  cloudModule,
  crnOf,
  idOf,
  kindOf,
  parseCrn,
  planAdoption,
  type Adoption,
  type CloudSession,
  type CrnParts,
} from "../../../clouds";
import { nameOf } from "../../../clouds/inventory";
import { printBlock, printValue } from "../../../code/hcl/edit/print";
import type { Evaluation } from "../../../code/hcl/types";
import { record } from "../../../drift/attributes";
import { evaluateCode } from "../../../stack/evaluate";
import { ownershipOf } from "../../../stack/ownership";
import { providerKey, providerUses } from "../../../stack/provider-uses";
import type { ProviderUse } from "../../../stack/types";
import { secretsOf } from "../../../terraform/state-secrets";
import type { Planning } from "../../plan/planning";
import type { Draft } from "../../plan/schema";
import { withoutSecrets } from "../../plan/secret-values";
import { CodeChange } from "./change";
import { codeDraft } from "./draft";

export async function draftAdopt(planning: Planning, crn: string): Promise<Draft> {
  const { stack, state } = planning;
  const parts = parseCrn(crn);
  const kind = kindOf(parts.type);
  if (kind?.cloud !== parts.cloud)
    throw new UserError(`Suture has no reader for ${parts.type}, so it cannot adopt one.`);
  const code = await stack.code("editing");
  const opened = await CodeChange.open(code);
  const evaluation = await evaluateCode(code!, state);
  const region = kind.global ? "" : parts.region;
  const { use, session } = await findProvider(planning, evaluation, { ...parts, region });
  const reading = await session.readFresh(kind, { region, id: parts.id });
  if (reading.status === "absent") throw new UserError(`${crn} does not exist. Check the CRN.`, "not-found");
  if (reading.status === "failed") throw new UserError(`${crn} could not be read: ${reading.reason}`, "unavailable");
  const [unread] = Object.values(reading.unread);
  if (unread) throw new UserError(`${crn} could not be read whole: ${unread}`, "unavailable");

  const provider = evaluation.providers.find((block) => providerKey(block) === use.key);
  const defaultTags = provider?.get(["default_tags", 0, "tags"]);
  const defaults = defaultTags?.status === "known" ? record(defaultTags.value) : {};
  const id = idOf(kind, reading.live) ?? parts.id;
  const adoption = withoutSecrets(planAdoption(kind, id, reading.live, defaults), secretsOf(state));
  await refuseIfManaged(planning, evaluation, { ...parts, region, id }, adoption);

  const { tree, dir } = code!.configuration;
  const fileFor = (name: string) => posix.join(dir, `${adoption.type}_${name}.tf`);
  const taken = new Set(
    [...evaluation.resources.keys(), ...state.instances.keys()].map((address) => address.split("[")[0]),
  );
  const stem = (nameOf(kind, reading.live) ?? id)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^_|_$/g, "")
    .slice(0, 60);
  // Terraform would take a file whose name ends in _override for an override.
  const first = /^[a-z]/.test(stem) && !stem.endsWith("override") ? stem : `adopted_${stem}_1`;
  let name = first;
  for (let count = 2; taken.has(`${adoption.type}.${name}`) || tree.realPath(fileFor(name)); count++)
    name = `${first}_${count}`;

  const address = `${adoption.type}.${name}`;
  const liveTags = record(reading.live.tags);
  const gained = "tags" in reading.live ? Object.keys(defaults).filter((key) => !(key in liveTags)) : [];
  const draft = await codeDraft(planning, code!, {
    change: opened.writing(fileFor(name), blocksFor(adoption, name, use.key.includes(".") ? use.key : undefined)),
    title: `Adopt ${address}`,
    explanation: `${crn} was in no state. Terraform's next apply imports it.`,
    subjects: [
      { address, type: adoption.type, crn: crnOf(kind, parts.account, region, id), action: "import", changes: [] },
    ],
    warnings: [
      ...(gained.length > 0
        ? [`Terraform will also add the provider's default tags to it: ${gained.join(", ")}.`]
        : []),
      ...(adoption.ignoreChanges.length > 0
        ? [`Left out of the code, and ignored: ${adoption.ignoreChanges.join(", ")}.`]
        : []),
    ],
  });
  return {
    ...draft,
    effects: [`Once the branch is merged, Terraform plans to import it as ${address}.`, ...draft.effects],
  };
}

/** The root module's provider configuration that reaches the resource's account and region. */
async function findProvider(
  { stack, state, access }: Planning,
  evaluation: Evaluation,
  { cloud, account, region, type }: CrnParts,
): Promise<{ use: ProviderUse; session: CloudSession }> {
  const known = providerUses(state, evaluation).filter((use) => use.cloud === cloud && !use.key.startsWith("module."));
  const implied: ProviderUse = { key: type.split("_")[0]!, cloud, resources: 0 };
  let failure: UserError | undefined;
  for (const use of known.length > 0 ? known.sort((a, b) => a.key.length - b.key.length) : [implied]) {
    try {
      const connection = await stack.connect(access)(use);
      if ("skipped" in connection) continue;
      const isInRegion =
        !cloudModule(cloud).regionVariable || region === "" || (use.region ?? connection.region) === region;
      if (isInRegion && (await connection.session.identity()).account === account)
        return { use, session: connection.session };
    } catch (error) {
      if (!isUserError(error)) throw error;
      failure ??= new UserError(error.message, "unavailable", { cause: error });
    }
  }
  const place = [account, region].filter(Boolean).join(" in ");
  throw (
    failure ?? new UserError(`No provider of this stack's root module reaches ${place}. Choose a stack that has one.`)
  );
}

async function refuseIfManaged(
  { stack, state }: Planning,
  evaluation: Evaluation,
  parts: CrnParts,
  adoption: Adoption,
) {
  const { type, id, account, region } = parts;
  const pending = evaluation.imports.find((block) => block.id === adoption.importId && block.to.includes(`${type}.`));
  if (pending)
    throw new UserError(`${pending.block.file}:${pending.block.line} already imports it as ${pending.to}.`, "conflict");
  const isIt = (claim: ReturnType<typeof ownershipOf>[number]) =>
    claim.field === "*" &&
    claim.id === id &&
    kindOf(claim.type) === kindOf(type) &&
    (claim.account ?? account) === account &&
    (!claim.region || !region || claim.region === region);
  if (ownershipOf(state).some(isIt)) throw new UserError(`This stack already manages ${id}.`, "conflict");
  if ((await stack.others(state)).some(isIt)) throw new UserError(`Another stack already manages ${id}.`, "conflict");
}

function blocksFor({ type, importId, body, blocks, ignoreChanges }: Adoption, name: string, provider?: string): string {
  const lines = printBlock("resource", [type, name], body, blocks).trimEnd().replace(/\{\}$/, "{\n}").split("\n");
  if (provider) lines.splice(1, 0, `  provider = ${provider}`, "");
  if (ignoreChanges.length > 0)
    lines.splice(-1, 0, "", "  lifecycle {", `    ignore_changes = [${ignoreChanges.join(", ")}]`, "  }");
  return `import {\n  to = ${type}.${name}\n  id = ${printValue(importId)}\n}\n\n${lines.join("\n")}\n`;
}
