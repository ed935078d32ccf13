import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, expect, test } from "vitest";
import { audit, github, gitlab } from "../fixtures/repository";

let replies: Record<string, unknown> = {};
const server = createServer((request, response) => {
  const path = request.url!.replace(/^\/(repos\/acme\/infra|projects\/acme%2Finfra)|\?.*$/g, "");
  const reply = request.headers.authorization === "Bearer t0ken" ? (replies[path] ?? 404) : 401;
  const [status, body] = typeof reply === "number" ? [reply, { message: "No" }] : [200, reply];
  response.writeHead(status).end(JSON.stringify(body));
}).listen(0, "127.0.0.1");
await once(server, "listening");
afterAll(() => void server.close());

const PIPELINES = { github: github(), gitlab: gitlab("  stage: apply", "  stage: apply\n  environment: production") };
const PROTECTED = {
  github: {
    "/branches/main": { protected: true },
    "/branches/main/protection": { required_pull_request_reviews: { required_approving_review_count: 1 } },
    "/environments": { environments: [] },
    "/environments/production": { protection_rules: [{ type: "required_reviewers" }] },
  },
  gitlab: {
    "/repository/branches/main": { protected: true },
    "/approval_rules": [{ approvals_required: 1, protected_branches: [{ name: "ma*" }] }],
    "/protected_environments": [],
    "/protected_environments/production": { approval_rules: [{ required_approvals: 1 }] },
  },
};
const RULESET = [{ type: "pull_request", parameters: { required_approving_review_count: 2 } }];

test.each([
  ["github", "everything protected", {}, [], 0],
  ["github", "a ruleset", { "/branches/main/protection": 403, "/rules/branches/main": RULESET }, [], 0],
  ["github", "an open branch", { "/branches/main": { protected: false } }, ["branch main"], 0],
  ["github", "protection without reviews", { "/branches/main/protection": {} }, ["branch main"], 0],
  [
    "github",
    "only a timer",
    { "/environments/production": { protection_rules: [{ type: "wait_timer" }] } },
    ["environment production"],
    0,
  ],
  ["github", "an environment that was never made", { "/environments/production": 404 }, ["environment production"], 0],
  [
    "github",
    "a token that may not look",
    { "/branches/main/protection": 404, "/environments/production": 404, "/environments": 404 },
    [],
    2,
  ],
  ["gitlab", "everything protected", {}, [], 0],
  ["gitlab", "no approval rule", { "/approval_rules": [] }, ["branch main"], 0],
  ["gitlab", "an open environment", { "/protected_environments/production": 404 }, ["environment production"], 0],
  ["gitlab", "a token that may not look", { "/approval_rules": 403 }, [], 1],
] as const)("%s: %s", async (kind, _name, changes, subjects, unread) => {
  replies = { ...PROTECTED[kind], ...changes };
  const api = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const report = await audit(PIPELINES[kind], { forge: { kind, api, project: "acme/infra", token: "t0ken" } });
  expect(report.findings.map(({ rule, subject }) => `${rule} ${subject.split(" › ")[1]}`)).toEqual(
    subjects.map((it) => `unprotected-branch ${it}`),
  );
  expect(report.notChecked).toHaveLength(unread);
  expect(JSON.stringify(report)).not.toContain("t0ken");
});

test("without a token, protection is listed as not checked", async () => {
  expect((await audit(github())).notChecked).toMatchObject([{ rule: "unprotected-branch" }]);
});
