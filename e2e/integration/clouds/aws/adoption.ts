import { planAdoption } from "../../../../lib/clouds";
import { printBlock } from "../../../../lib/code/hcl/edit/print";
import type { ComparedResource } from "../../../../lib/scan/types";

/** Import and resource blocks for each of these that Adopt can write. */
export function adoptionCode(resources: ComparedResource[]): string {
  const adoptable = resources.filter(({ read }) => read?.live && read.kind.adopt);
  const blocks = adoptable.map(({ read, instance }) => {
    const { type, importId, body, blocks, ignoreChanges } = planAdoption(read!.kind, read!.target.id, read!.live!, {
      team: "core",
    });
    const name = `${instance!.name}${instance!.key ?? ""}`;
    const resource = printBlock("resource", [type, name], body, blocks).replace(
      /}\s*$/,
      `\n  lifecycle {\n    ignore_changes = [${ignoreChanges}]\n  }\n}`,
    );
    return `import {\n  to = ${type}.${name}\n  id = ${JSON.stringify(importId)}\n}\n${resource}\n`;
  });
  return [
    'provider "aws" {\n  region = "us-east-1"\n  default_tags {\n    tags = { team = "core" }\n  }\n}',
    ...blocks,
  ].join("\n");
}
