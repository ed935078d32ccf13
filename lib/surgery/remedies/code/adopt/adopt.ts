import { Unreachable } from "../../../../base/unreachable";
import { isUserError, UserError } from "../../../../base/user-error";
import { crnOf } from "../../../../clouds";
import { nameOf } from "../../../../clouds/inventory";
import { at, lastSegment, strings, text } from "../../../../drift/attributes";
import { readReturnsSecret } from "../../../../readers/provider/special-types";
import { evaluateCode } from "../../../../stack/evaluate";
import { secretsOf } from "../../../../terraform/state-secrets";
import type { Planning } from "../../../plan/planning";
import type { Draft, Plan, SurgeryRequest } from "../../../plan/schema";
import { noneCanBeDrafted } from "../../../plan/what-can";
import { CodeChange } from "../change";
import { codeDraft } from "../draft";
import { type Proof, prove } from "../proof/prove";
import { instanceAt, openProviderOf, type Patched } from "../proof/provider-checks";
import { rejectExplained, writeByProvider } from "./by-provider";
import { writeBySweep } from "./by-sweep";
import { type AdoptedFile, nameFiles, printFile, referencesAmong } from "./files";
import { locate } from "./locate";
import { outOfReach } from "./place";
import { adoptionLine, findRivals, type Rivals } from "./rivals";
import type { Adopted } from "./types";

type Target = SurgeryRequest["targets"][number];

const QUICK = { reason: "Plan without --quick, or set the stack's depth to full." };

/** One branch for all. With `mayLeaveOut`, what cannot be adopted is left out with its reason. */
export async function draftAdopt(
  planning: Planning,
  targets: Target[],
  mayLeaveOut = false,
): Promise<Draft & Pick<Plan, "request" | "leftOut">> {
  const code = await planning.stack.code("editing");
  const opened = await CodeChange.open(code);
  const patched: Patched = { planning, code: code!, evaluation: await evaluateCode(code!, planning.state) };
  const rivals = await findRivals(patched);
  const kept = new Map<Target, Adopted>();
  const leftOut: NonNullable<Plan["leftOut"]> = [];
  const leaveOut = (target: Target, error: unknown): void => {
    if (!mayLeaveOut || !isUserError(error) || error instanceof Unreachable) throw error;
    kept.delete(target);
    leftOut.push({ target: target.target, why: error.message });
  };
  for (const target of targets) {
    try {
      const adopted = await read(patched, rivals, target);
      if ([...kept.values()].some(({ crn }) => crn === adopted.crn)) throw new UserError("Name each resource once.");
      kept.set(target, adopted);
    } catch (error) {
      leaveOut(target, error);
    }
  }

  while (kept.size > 0) {
    const files = nameFiles(patched, [...kept.values()]);
    const change = await writeFiles(patched, opened, files);
    const proof = files.some(({ adopted }) => adopted.live) ? await prove(planning, change, []) : undefined;
    if (!proof || !("why" in proof)) {
      const draft = await describe(patched, change, files, proof);
      return leftOut.length > 0 ? { ...draft, leftOut, request: { kind: "adopt", targets: [...kept.keys()] } } : draft;
    }
    const failure = new UserError(
      `Suture cannot write code for it that holds: ${proof.why.replace(/\.$/, "")}.`,
      "conflict",
    );
    const culprit = [...kept.keys()][files.findIndex(({ file }) => file === proof.at?.file)];
    if (!culprit) throw failure;
    leaveOut(culprit, failure);
  }
  throw noneCanBeDrafted(leftOut);
}

async function read(patched: Patched, rivals: Rivals, wanted: Target): Promise<Adopted> {
  const { target, fields } = wanted;
  if (fields?.length) throw new UserError("To adopt, name whole resources and no field.");
  const located = await locate(patched, target, patched.planning.depth);
  const { parts, swept, reach } = located;
  const crn = swept ? crnOf(swept.kind, parts.account, parts.region, parts.id) : target;
  if (readReturnsSecret({ type: parts.type, attributes: {} }))
    throw new UserError(`A ${parts.type} is a secret, and Suture never writes a secret into code.`);
  await rivals.refuse(crn, parts, [parts.id]);
  const common = { crn, providerKey: reach.use.key };
  const { depth } = patched.planning;
  const open = depth
    ? await openProviderOf(patched, instanceAt(`${parts.type}.adopted`, reach.use.key, patched))
    : QUICK;
  if ("reason" in open) {
    if (!swept?.kind.adopt) {
      if (depth && reach.isImplied) throw outOfReach(parts.account);
      throw new UserError(`Only its provider can adopt a ${parts.type}. ${open.reason}`, depth && "unavailable");
    }
    if (depth) return read({ ...patched, planning: { ...patched.planning, depth: undefined } }, rivals, wanted);
    const resource = writeBySweep(patched, located, swept);
    return { ...common, name: nameOf(swept.kind, swept.live) ?? parts.id, resource, parts: [] };
  }
  try {
    const secrets = secretsOf(patched.planning.state);
    const importer = { provider: open.provider, located, claims: rivals.claims, secrets };
    const written = await writeByProvider(importer, wanted).catch(rejectExplained(secrets));
    const { live, resource } = written;
    await rivals.refuse(crn, parts, [parts.id, resource.importId, live.id, live.arn].flatMap(strings), live);
    // Many of Google's names are whole paths.
    const own = text(at(live, "tags.Name") ?? live.name ?? live.display_name).replace(/^projects\/.+\//, "");
    const name = (swept && nameOf(swept.kind, swept.live)) || own;
    return { ...common, ...written, name: name || lastSegment(parts.id.replace(/^arn:.*:/, "")) };
  } finally {
    open.provider.release();
  }
}

/** They are written twice, because a reference is only made to what the code declares. */
async function writeFiles(patched: Patched, opened: CodeChange, files: AdoptedFile[]): Promise<CodeChange> {
  const written = (referencesOf: Parameters<typeof printFile>[1]): CodeChange =>
    files.reduce((change, each) => change.writing(each.file, printFile(each, referencesOf)), opened);
  const plain = written(() => () => undefined);
  const evaluation = await evaluateCode(await plain.load(plain.after), patched.planning.state);
  return written(referencesAmong({ ...patched, evaluation }, files));
}

async function describe(
  { planning, code }: Patched,
  change: CodeChange,
  files: AdoptedFile[],
  proof: Proof | undefined,
): Promise<Draft> {
  const resources = files.flatMap((file) => file.resources);
  const first = resources[0]!.address;
  // A stored plan is checked by drafting it again, so the words for a lone resource with no provider must stay.
  const lines = files.map(({ adopted: { crn, live }, file }) =>
    live || files.length > 1
      ? `${adoptionLine(crn)} It goes in ${file}.`
      : `${adoptionLine(crn)} Terraform's next apply imports it.`,
  );
  const draft = await codeDraft(planning, code, {
    change,
    proof,
    title: files.length > 1 ? `Adopt ${files.length} resources` : `Adopt ${first}`,
    explanation: lines.join("\n"),
    subjects: files.flatMap(({ adopted: { crn, live }, resources }) =>
      resources.map(({ address, type, importId }) => ({
        ...{ address, type, crn, action: "import" as const, changes: [] },
        ...(live && { importId }),
      })),
    ),
    warnings: resources.flatMap(({ address, warnings }) =>
      warnings.map((warning) => (resources.length > 1 ? `${address}: ${warning}` : warning)),
    ),
  });
  const parts = resources.length - files.length;
  const what = files.length > 1 ? `these ${files.length} resources` : `it as ${first}`;
  const more = parts > 0 ? `, with ${parts === 1 ? "1 part" : `${parts} parts`}` : "";
  return {
    ...draft,
    effects: [`Once the branch is merged, Terraform plans to import ${what}${more}.`, ...draft.effects],
  };
}
