import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stripBom } from "../../base/text";
import { parseVariableText } from "../../code/hcl/eval/variables/variable-text";
import type { VariableSource } from "../../code/hcl/types";

export interface Inputs {
  args: string[];
  env: Record<string, string | undefined>;
  /** Text that came from outside the repository, any of which may be secret. */
  given: string[];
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
