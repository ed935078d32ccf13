/** How a quick scan grows with a repository's history, and with what it has to blame. It needs no recording. */
import assert from "node:assert/strict";
import { ACCOUNT, stateFile } from "../integration/scan/fake-stack";
import { emulatorEnvironment, startProxy, SUTURE_BIN } from "../support";
import { type Commit, repositoryWith } from "../support/fast-import";
import { type Cost, measureProcess, medians } from "./measure";
import { atMost, growth } from "./table";

const [DECLARED_DAYS, LIVE_DAYS] = [30, 7];
const SERVICES = 20;

const range = (length: number) => [...Array(length).keys()];
const arnOf = (name: string) => `arn:aws:logs:us-east-1:${ACCOUNT}:log-group:${name}`;
const logGroup = (at: number, days: number | string) =>
  `resource "aws_cloudwatch_log_group" "g${at}" {\n  name              = "g${at}"\n  retention_in_days = ${days}\n}\n\n`;

interface Case {
  commits: Iterable<Commit>;
  groups: number;
  stateDays: number;
  cause: string;
}

/** Each commit edits one of the two files that the value comes through: another variable, or another module call. */
function longHistory(length: number): Case {
  const releases = range(SERVICES).map(() => 0);
  const variables = () => `days = ${DECLARED_DAYS}\n${releases.map((it, at) => `release_${at} = ${it}\n`).join("")}`;
  const service = (size: number, at: number) =>
    `variable "release_${at}" {}\n\nmodule "service_${at}" {\n  source  = "./service"\n  release = var.release_${at}\n  size    = ${size}\n}\n\n`;
  const main = () => `variable "days" {}\n\n${logGroup(0, "var.days")}${releases.map(service).join("")}`;
  const first = { "service/main.tf": 'variable "release" {}\nvariable "size" {}\n', "terraform.tfvars": variables() };
  const commits = range(length).map((at): Commit => {
    releases[at % SERVICES] = at;
    return { changes: at % 2 ? { "terraform.tfvars": variables() } : { ...(at === 0 && first), "main.tf": main() } };
  });
  return { commits, groups: 1, stateDays: LIVE_DAYS, cause: "masked" };
}

/** The values come from the second commit, so blame has to look at the first as well. */
function oneFile(groups: number): Case {
  const main = (days: number) => range(groups).map((at) => logGroup(at, days));
  const commits = [14, DECLARED_DAYS].map((days) => ({ changes: { "main.tf": main(days).join("") } }));
  return { commits, groups, stateDays: DECLARED_DAYS, cause: "cloud" };
}

/** The medians for each case, against an account that answers at once. */
async function measure(times: number, ...cases: [Case, Case]): Promise<[Cost, Cost]> {
  const proxy = await startProxy(undefined);
  const env = { ...emulatorEnvironment(proxy.url, { accessKeyId: "bench", secretAccessKey: "bench" }) };

  async function prepare({ commits, groups, stateDays, cause }: Case): Promise<() => Promise<Cost>> {
    const names = range(groups).map((at) => `g${at}`);
    const repository = await repositoryWith(commits);
    const objects = names.map((name) => [
      `aws_cloudwatch_log_group.${name}`,
      { arn: arnOf(name), retention_in_days: stateDays },
    ]);
    await repository.write({ "terraform.tfstate": stateFile(Object.fromEntries(objects)) });
    const logGroups = names.map((name) => ({ logGroupName: name, arn: arnOf(name), retentionInDays: LIVE_DAYS }));
    const replies: Record<string, string> = {
      GetCallerIdentity: `<GetCallerIdentityResponse><GetCallerIdentityResult><Account>${ACCOUNT}</Account><Arn>arn:aws:iam::${ACCOUNT}:user/bench</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>`,
      DescribeLogGroups: JSON.stringify({ logGroups }),
      GetResources: JSON.stringify({
        ResourceTagMappingList: names.map((it) => ({ ResourceARN: arnOf(it), Tags: [] })),
      }),
    };
    return async () => {
      proxy.intercept = ({ action = "" }) => ({ status: 200, body: replies[action] ?? "{}" });
      const args = [SUTURE_BIN, "scan", ".", "--json", "--quick"];
      const run = await measureProcess(process.execPath, args, { cwd: repository.path, env });
      assert.equal(run.code, 2, run.stderr + run.stdout.slice(0, 2000));
      const changes = JSON.parse(run.stdout).resources.flatMap((resource: any) => resource.changes);
      const found = changes.map((change: any) => [change.cause, !!change.source.commit]);
      assert.deepEqual(found, Array(groups).fill([cause, true]));
      return { ...run, calls: 0 };
    };
  }

  try {
    return await medians(times, await prepare(cases[0]), await prepare(cases[1]));
  } finally {
    await proxy.stop();
  }
}

export async function measureHistory(times: number): Promise<string[]> {
  const [short, long] = await measure(times, longHistory(500), longHistory(5000));
  return [atMost(2, "A masked change, 5,000 commits against 500", "seconds", short, long)];
}

export async function measureBlame(times: number): Promise<string[]> {
  const [few, many] = await measure(times, oneFile(300), oneFile(3000));
  return [growth("Blame, 3,000 drifted in one file against 300", "seconds", few, many)];
}
