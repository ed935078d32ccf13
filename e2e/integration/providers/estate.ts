/** An estate of types that the sweep does not know, applied by real Terraform. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesIn, type Moto, tempRepository, terraformIn } from "../../support";
import { awsCaller, CHANGES } from "./changes";

export type Estate = Awaited<ReturnType<typeof applyEstate>>;

/** The code is committed, and the state is a file beside it. */
export async function applyEstate(moto: Moto) {
  const files = filesIn(join(import.meta.dirname, "estate"));
  const repository = await tempRepository(files);
  const terraform = terraformIn(repository.path, { env: { ...moto.env, TF_VAR_release: "v7" } });
  await terraform.init();
  await terraform.apply("-parallelism=100");
  return { repository, files, terraform, makeChanges: () => makeChanges(moto, repository.path) };
}

async function makeChanges(moto: Moto, dir: string): Promise<void> {
  const { resources } = JSON.parse(readFileSync(join(dir, "terraform.tfstate"), "utf8"));
  const stored = new Map<string, any>(
    resources.flatMap(({ type, name, instances }) =>
      instances.map(({ index_key: key, attributes }) => [
        `${type}.${name}${key === undefined ? "" : `[${JSON.stringify(key)}]`}`,
        attributes,
      ]),
    ),
  );
  const aws = awsCaller(moto);
  for (const [address, { make }] of Object.entries(CHANGES))
    await make(stored.get(address), aws, (other) => stored.get(other));
}
