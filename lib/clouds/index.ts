/** What the rest of Suture uses of the clouds. Importing it loads no SDK. */
export * from "./account";
export { planAdoption, type Adoption } from "./adopt";
export { ambientAccount } from "./ambient";
export type * from "./cloud-index";
export { costsOf, isAmong, type FieldMove } from "./costs";
export { providerLimitOn, SAVED_PLAN } from "./provider-limits";
export { crnOf, formatCrn, isCrn, parseCrn, type Crn, type CrnParts } from "./crn";
export type { BlockAccount, Inspection, ProviderUsage, Recognition } from "./driver";
export type * from "./events";
export type { ImportedPart } from "./import-rule";
export { idOf, type Failure, type Kind, type AccountRegion, type Reading, type Target } from "./kind";
export {
  withRemovals,
  kindOfParent,
  kindOfPart,
  type CloudPart,
  type Declaration,
  type Parent,
  type PartResource,
} from "./part";
export type * from "./listing";
export type { HarmlessSetting } from "./provider-rules";
export {
  COMPUTED_DATA_SOURCES,
  KINDS,
  PARENTS,
  auditedKindOf,
  backendClaims,
  claimsOf,
  cloudModule,
  cloudOf,
  hasAuditLog,
  hasClaims,
  importRuleOf,
  indexNamesOf,
  isCloudVariable,
  isContainer,
  kindOf,
  moduleOf,
  moduleOfProvider,
  ownIdOf,
  parentOfType,
  accountRegionOf,
} from "./registry";
export { planRevert, type CloudCall, type RevertOffer, type RevertPlan, type WantedChange } from "./revert";
export { openSession, testConnection } from "./session";
export type * from "./session-types";
