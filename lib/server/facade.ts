/** All that the web app may call. See `handle.ts` for how it gets there. */
export { attempt, dispatch } from "./dispatch";
export { handleConnectionTest } from "./http/connection-tests";
export { handleHealth, handleMetrics } from "./http/monitoring";
export { handleOidcCallback, handleOidcStart, signInProblem } from "./http/oidc-routes";
export { handlePageQuery } from "./http/page-queries";
export { handlePush } from "./http/push-hook";
export { handleRest } from "./http/rest";
export { handleShareExport } from "./http/share-export";
export { sessionActor } from "./people/identify";
export { acceptInvitation, describeInvitation, needsFirstAdmin } from "./people/invitations";
export { oidcEnabled } from "./people/oidc";
export { endSession } from "./people/sessions";
export { signIn } from "./people/sign-in";
export { isSandbox } from "./runtime";
export { openShare } from "./shares/open";
