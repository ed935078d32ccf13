/** Every use case that a page or the API can call. Each has a row in e2e/integration/server/access-table.ts. */
export * from "./audit/change-report";
export { auditChoices, auditLog, exportAuditLog } from "./audit/log";
export * from "./connections/accounts";
export { addAwsAccounts, awsPolicy } from "./connections/aws-accounts";
export { addAzureSubscriptions } from "./connections/azure-accounts";
export { backends, removeBackend, saveBackend, testBackend } from "./connections/backends";
export { describeProvider } from "./connections/other-accounts";
export { removalEffects } from "./connections/removal-effects";
export {
  createWebhookSecret,
  removeRepository,
  repositories,
  saveRepository,
  testRepository,
} from "./connections/repositories";
export * from "./events/sources/operations";
export * from "./findings/baseline";
export { addIgnoreRule, ignoreFindings, ignoreRules, removeIgnoreRule } from "./findings/ignoring";
export * from "./findings/queries";
export * from "./findings/triage";
export * from "./notifications/operations";
export * from "./overview/operations";
export * from "./people/operations";
export * from "./pipeline/operations";
export * from "./reviews/operations";
export * from "./scans/operations";
export { postPlan } from "./scans/posted-plan";
export { pushReport } from "./scans/pushed-report";
export * from "./settings/operations";
export * from "./settings/providers";
export * from "./settings/severity";
export * from "./shares/exports";
export { changeShare, createShare, revokeShare, shares } from "./shares/operations";
export { addStack } from "./stacks/add-stack";
export { stackProviders, startReadingProviders } from "./stacks/providers";
export { stack, stackNames, stacks } from "./stacks/queries";
export * from "./stacks/depth";
export { discovery, registerStacks, removeStack, startDiscovery, updateStack } from "./stacks/registration";
export { dismissStackWarning } from "./stacks/warnings";
export * from "./surgeries/approval";
export * from "./surgeries/bulk";
export * from "./surgeries/drafting";
export * from "./surgeries/queries";
export * from "./surgeries/settings";
export * from "./surgeries/story";
export * from "./timeline/operations";
export * from "./tree/operations";
