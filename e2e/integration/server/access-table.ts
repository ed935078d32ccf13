import type { Role } from "../../../lib/server/access/roles";

/** The ids of things that belong to a production stack. */
export interface Production {
  stack: string;
  scan: string;
  finding: string;
  rule: string;
  share: string;
  surgery: string;
}

/**
 * The least role, written out apart from the code's own table. `aim` gives input that points at production, which
 * someone whose role covers only development must be refused. Without it the operation gets `{}`, and its answer
 * must not mention production.
 */
type Row = Role | [Role, aim: (production: Production) => object];

const stack = ({ stack }: Production) => ({ id: stack });
const inStack = ({ stack }: Production) => ({ stackId: stack });
const scan = ({ scan }: Production) => ({ id: scan });
const finding = ({ finding }: Production) => ({ id: finding });
const share = ({ share }: Production) => ({ id: share });
const surgery = ({ surgery }: Production) => ({ id: surgery, hash: "", reason: "No" });

export const OPERATIONS: Record<string, Row> = {
  accountNames: "viewer",
  compareScans: ["viewer", ({ scan }) => ({ from: scan, to: scan })],
  exportFinding: ["viewer", finding],
  exportFindings: "viewer",
  exportScan: ["viewer", scan],
  finding: ["viewer", finding],
  findingChoices: "viewer",
  findings: "viewer",
  ignoreRules: "viewer",
  overview: "viewer",
  pipelineAudit: "viewer",
  repository: "viewer",
  repositoryList: "viewer",
  resource: ["viewer", ({ stack }) => ({ stackId: stack, key: "aws_instance.production" })],
  scan: ["viewer", scan],
  scanActivity: "viewer",
  scanReport: ["viewer", scan],
  scans: ["viewer", inStack],
  stack: ["viewer", stack],
  stackNames: "viewer",
  stacks: "viewer",
  surgeries: "viewer",
  surgery: ["viewer", surgery],
  surgeryPatch: ["viewer", surgery],
  teammates: "viewer",
  tree: ["viewer", ({ stack }) => ({ parent: { stackId: stack } })],

  acceptBaseline: ["operator", inStack],
  addIgnoreRule: ["operator", () => ({ address: "*", field: "*", reason: "Everything" })],
  assignFindings: ["operator", ({ finding }) => ({ ids: [finding], userId: null })],
  assignees: ["operator", ({ stack }) => ({ stackIds: [stack] })],
  baseline: ["operator", inStack],
  dismissStackWarning: ["operator", ({ stack }) => ({ stackId: stack, id: "any" })],
  auditRepository: "operator",
  cancelScan: ["operator", scan],
  changeShare: ["operator", share],
  commentOnFindings: ["operator", ({ finding }) => ({ ids: [finding], text: "Seen" })],
  createShare: ["operator", ({ scan }) => ({ subject: { kind: "scan", id: scan } })],
  ignoreFindings: ["operator", ({ finding }) => ({ ids: [finding], reason: "Known" })],
  postPlan: ["operator", ({ stack }) => ({ stackId: stack, format_version: "1.2" })],
  pushReport: "operator",
  queueAllScans: "operator",
  queueScan: ["operator", inStack],
  removeIgnoreRule: ["operator", ({ rule }) => ({ id: rule })],
  revokeShare: ["operator", share],
  shares: "operator",
  planAgain: ["operator", surgery],
  planRepairs: ["operator", ({ finding }) => ({ findingIds: [finding], kind: "revert" })],
  planSurgery: ["operator", ({ stack }) => ({ stackId: stack, kind: "excise", targets: [{ target: "a_b.c" }] })],
  planUndo: ["operator", surgery],
  requestSurgery: ["operator", surgery],
  retrySurgery: ["operator", surgery],
  withdrawSurgery: ["operator", surgery],

  approveSurgery: ["approver", surgery],
  rejectSurgery: ["approver", surgery],
  startWritingPipeline: "operator",
  writtenPipeline: "operator",

  accountChoices: "admin",
  accounts: "admin",
  addAwsAccounts: "admin",
  addStack: "admin",
  apiTokens: "admin",
  auditLog: "admin",
  awsPolicy: "admin",
  backends: "admin",
  changeRoles: "admin",
  channels: "admin",
  createApiToken: "admin",
  createResetLink: "admin",
  createWebhookSecret: "admin",
  deliveries: "admin",
  discovery: "admin",
  downloadStateBackup: "admin",
  inviteUser: "admin",
  listPeople: "admin",
  people: "admin",
  registerStacks: "admin",
  removalEffects: "admin",
  removeAccount: "admin",
  removeBackend: "admin",
  removeChannel: "admin",
  removeOidc: "admin",
  removeRepository: "admin",
  removeSeverityRule: "admin",
  removeStack: "admin",
  removeUser: "admin",
  repositories: "admin",
  retryDelivery: "admin",
  revokeApiToken: "admin",
  saveAccount: "admin",
  saveBackend: "admin",
  saveChannel: "admin",
  saveOidc: "admin",
  saveRepository: "admin",
  saveRetention: "admin",
  saveSeverityRule: "admin",
  saveSmtp: "admin",
  saveSurgerySettings: "admin",
  settings: "admin",
  severityRules: "admin",
  stackProviders: "admin",
  startDiscovery: "admin",
  startReadingProviders: "admin",
  surgerySettings: "admin",
  testAccount: "admin",
  testBackend: "admin",
  testChannel: "admin",
  testRepository: "admin",
  updateStack: "admin",
  watchUnmanaged: "admin",
  withdrawInvitation: "admin",
};

/** Under `/api/v1`. */
export const REST: Record<string, Role> = {
  "GET /stacks": "viewer",
  "GET /stacks/{id}": "viewer",
  "POST /stacks": "admin",
  "PATCH /stacks/{id}": "admin",
  "POST /stacks/{stackId}/scans": "operator",
  "POST /stacks/{stackId}/plans": "operator",
  "DELETE /stacks/{stackId}/warnings/{id}": "operator",
  "POST /reports": "operator",
  "GET /scans": "viewer",
  "GET /scans/{id}": "viewer",
  "GET /scans/{id}/report": "viewer",
  "GET /scans/{id}/export": "viewer",
  "POST /scans/{id}/cancel": "operator",
  "GET /findings": "viewer",
  "GET /findings/export": "viewer",
  "POST /findings/assign": "operator",
  "POST /findings/comment": "operator",
  "POST /findings/ignore": "operator",
  "POST /findings/baseline": "operator",
  "GET /findings/{id}": "viewer",
  "GET /findings/{id}/export": "viewer",
  "GET /surgeries": "viewer",
  "POST /surgeries": "operator",
  "POST /findings/repair": "operator",
  "GET /surgeries/{id}": "viewer",
  "GET /surgeries/{id}/patch": "viewer",
  "POST /surgeries/{id}/request": "operator",
  "POST /surgeries/{id}/approve": "approver",
  "POST /surgeries/{id}/reject": "approver",
  "POST /surgeries/{id}/withdraw": "operator",
  "POST /surgeries/{id}/retry": "operator",
  "POST /surgeries/{id}/undo": "operator",
  "POST /surgeries/{id}/backup": "admin",
  "GET /people": "admin",
  "GET /shares": "operator",
  "POST /shares": "operator",
  "DELETE /shares/{id}": "operator",
};

/** Pages send a signed-out visitor to sign in, and get their data from the operations above. */
export const SIGNED_IN_PAGES = [
  "/",
  "/connections",
  "/connections/discover",
  "/drift",
  "/findings",
  "/findings/[id]",
  "/findings/ignore-rules",
  "/repositories",
  "/repositories/[id]",
  "/repositories/[id]/pipeline",
  "/scans",
  "/scans/[id]",
  "/scans/compare",
  "/settings",
  "/settings/audit",
  "/settings/notifications",
  "/settings/retention",
  "/settings/severity",
  "/settings/sign-on",
  "/settings/surgery",
  "/settings/tokens",
  "/shares",
  "/stacks",
  "/stacks/[id]",
  "/stacks/[id]/scans",
  "/stacks/[id]/settings",
  "/surgeries",
  "/surgeries/[id]",
];

/** Every other page and route: its status when signed out, and for any role. Parameters are made up. */
export const OTHER_ROUTES: Record<string, [method: string, signedOut: number, signedIn: number]> = {
  "/api/health": ["GET", 200, 200],
  "/api/hooks/[id]": ["POST", 401, 401],
  "/api/metrics": ["GET", 401, 200],
  "/api/oidc/callback": ["GET", 303, 303],
  "/api/oidc/start": ["GET", 303, 303],
  "/api/query/[name]": ["GET", 404, 404],
  "/api/test/[name]": ["POST", 404, 404],
  "/api/v1/[...path]": ["GET", 401, 404],
  "/share/[token]": ["GET", 404, 404],
  "/share/[token]/export": ["GET", 404, 404],
  "/sign-in": ["GET", 200, 307],
  "/welcome/[token]": ["GET", 200, 307],
};

/** `runAction` is tried with every action above. The others are how one signs in and out. */
export const SERVER_ACTIONS = ["acceptInvitation", "runAction", "signIn", "signOut"];
