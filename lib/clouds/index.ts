/** What the rest of Suture uses of the clouds. Importing it loads no SDK. */
export * from "./account";
export { planAdoption, type Adoption } from "./adopt";
export { ambientAccount } from "./ambient";
export { formatCrn, isCrn, parseCrn, type Crn, type CrnParts } from "./crn";
export { idOf, type Failure, type Kind, type Place, type Reading, type Target } from "./kind";
export type { HarmlessSetting } from "./provider-rules";
export {
  KINDS,
  claimsOf,
  cloudModule,
  cloudOf,
  crnOf,
  isCloudVariable,
  kindOf,
  moduleOfProvider,
  placeOf,
  publicProviderName,
} from "./registry";
export { planRevert, type CloudCall, type RevertOffer, type RevertPlan, type WantedChange } from "./revert";
export { openSession, testConnection } from "./session";
export type * from "./session-types";
