import { BaseSequencer } from "vitest/node";

/** The longest files, longest first. Much of their time is waiting, which the short ones then fill. */
const FIRST = [
  "clouds/aws/oracle",
  "providers/estate",
  "surgery/repair",
  "scan/sweep",
  "scan/sandbox",
  "package/tarball",
  "server/cluster",
  "surgery/server",
  "server/scanning",
  "clouds/aws/adopt-whole",
  "surgery/excise-s3",
  "hcl/terragrunt",
];

function rank({ moduleId }) {
  const index = FIRST.findIndex((name) => moduleId.endsWith(`/e2e/integration/${name}.test.ts`));
  return index < 0 ? FIRST.length : index;
}

export class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
