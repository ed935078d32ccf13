export const DENIED =
  /AccessDenied|Unauthorized(Operation|Access)|not authorized|Authorization(Error|Failed)|forbidden|PERMISSION_DENIED|(StatusCode:|Error|status) 403\b/i;

/** As AWS, Google and Azure each name it. */
const NAMED = [
  /not authorized to perform:? ([\w-]+:\w+)/,
  /(?:Required|Permission) ['"]?([a-z]+\.[\w.]+\w)['"]? (?:permission|denied)/,
  /authorization to perform action '([^']+)'/,
];

/** Says which permission a provider's error asks for. Undefined when it is no denial. */
export function explainDenial(message: string): string | undefined {
  if (!DENIED.test(message)) return undefined;
  const named = NAMED.map((pattern) => pattern.exec(message)?.[1]).find(Boolean);
  if (named) return `Access was denied: the credentials lack ${named}.`;
  // Some AWS services name no action, but their SDK names the call.
  const [, service, call] = /operation error ([\w ]+): (\w+)/.exec(message) ?? [];
  return call ? `Access was denied: the credentials may not call ${call} of ${service}.` : "Access was denied.";
}
