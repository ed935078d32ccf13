import { onTestFinished, vi } from "vitest";

/** Until `vi.unstubAllEnvs`, or the end of the file. */
export function stubEnvs(variables: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

/** Changes a module's limits or intervals until the test ends. The next file in this process shares that module. */
export function stubSettings<Settings extends object>(settings: Settings, changes: Partial<Settings>) {
  const usual = { ...settings };
  onTestFinished(() => void Object.assign(settings, usual));
  Object.assign(settings, changes);
}
