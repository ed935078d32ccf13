import { BaseSequencer } from "vitest/node";

/** The longest files, longest first. Much of their time is waiting, which the short ones then fill. */
const FIRST = [
  "surgery/repair",
  "clouds/aws/oracle",
  "package/tarball",
  "providers/estate",
  "parts/oracle",
  "surgery/adopt",
  "surgery/revert",
  "surgery/excise-s3",
  "scan/sweep",
  "server/cluster",
  "server/access",
  "server/scanning",
  "providers/guards",
  "surgery/excise-local",
  "events/setup",
  "clouds/kubernetes",
  "azure/azure",
  "reviews/server",
  "scan/history",
  "pipeline/generated",
  "surgery/accept",
  "hcl/terragrunt",
  "surgery/approval",
  "surgery/server",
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
