export type Environment = Record<string, string | undefined>;

export const PROXY_VARIABLES = /^(HTTP|HTTPS|NO)_PROXY$/i;

/** The variables that are set and whose names match. */
export function variablesMatching(pattern: RegExp, env: Environment = process.env): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => value && pattern.test(name)));
}
