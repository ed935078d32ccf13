import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stripBom } from "../../base/text";
import { UserError } from "../../base/user-error";
import { parseVariableText, pastedVariables } from "../../code/hcl/eval/variables/variable-text";
import type { VariableSource } from "../../code/hcl/types";

export interface Inputs {
  args: string[];
  env: Record<string, string | undefined>;
  /** Text that came from outside the repository, any of which may be secret. */
  given: string[];
}

/** Terraform would take such a variable's default, and plan changes that nobody asked for. */
export function refuseUnknownVariables(sources: VariableSource[], declared: string[]): void {
  const unknown = new Map<string, string>();
  for (const source of sources) {
    if (source.kind === "unknown" && declared.includes(source.name)) unknown.set(source.name, source.reason);
    else if (source.kind === "value") unknown.delete(source.name);
    else if (source.kind === "text") for (const { name } of pastedVariables(source.text)) unknown.delete(name);
  }
  if (unknown.size === 0) return;
  const advice = "Terraform cannot plan without it. Add its value to the stack's variables, or use a full scan.";
  throw new UserError(`${[...unknown.values()].join(" ")} ${advice}`);
}

/** A stack's variables, as Terraform's flags and environment. `root` is the copy of the tree. */
export async function writeInputs(sources: VariableSource[], root: string, scratch: string): Promise<Inputs> {
  const inputs: Inputs = { args: [], env: {}, given: [] };
  async function addFile(text: string): Promise<void> {
    const name = `inputs-${inputs.args.length}.tfvars${text.trimStart().startsWith("{") ? ".json" : ""}`;
    await writeFile(join(scratch, name), stripBom(text), { mode: 0o600 });
    inputs.args.push(`-var-file=${join(scratch, name)}`);
    inputs.given.push(...[...text.matchAll(/"([^"\n]+)"/g)].map(([, quoted]) => quoted!));
  }
  function addEnvironment(env: Inputs["env"]): void {
    Object.assign(inputs.env, env);
    inputs.given.push(...Object.entries(env).flatMap(([name, value]) => (name.startsWith("TF_VAR_") && value) || []));
  }

  for (const source of sources) {
    if (source.kind === "environment") addEnvironment(source.env);
    else if (source.kind === "file") inputs.args.push(`-var-file=${join(root, source.path)}`);
    else if (source.kind === "text") {
      const parsed = parseVariableText(source.label, source.text);
      addEnvironment(parsed.env);
      if (parsed.attributes.length > 0) await addFile(parsed.tfvars);
    } else if (source.kind === "value" && source.hcl) await addFile(`${source.name} = ${source.value}\n`);
    else if (source.kind === "value") {
      inputs.args.push(`-var=${source.name}=${source.value}`);
      inputs.given.push(source.value);
    }
  }
  return inputs;
}
