const LOGS = ["SDK", "SDK_PROTO", "SDK_MUX", "SDK_FRAMEWORK", "SDK_HELPER_SCHEMA", "PROVIDER", "AWS_BASE"];

/** The variables that stop a provider, such as `aws`, from writing a trace of all that it does. */
export function providerLogsOff(name: string): Record<string, string> {
  const own = `PROVIDER_${name.toUpperCase().replaceAll("-", "_")}`;
  return Object.fromEntries([...LOGS, own].map((log) => [`TF_LOG_${log}`, "off"]));
}
