/** An endpoint with no TLS is an emulator's. */
export function emulatorAt(address: string | undefined): { origin: string; isLoopback: boolean } | undefined {
  const url = address && URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "http:") return undefined;
  return { origin: url.origin, isLoopback: /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname) };
}
