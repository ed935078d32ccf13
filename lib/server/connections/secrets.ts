type Secrets = { [name: string]: string | Secrets | undefined };

/** A form never sees stored secrets, so one it leaves out is kept. An empty one is removed. */
export function mergeSecrets<T extends Secrets>(stored: T | undefined, given: T | undefined): T {
  // A session token is good only with the key that it came with.
  const merged: Secrets = { ...stored, ...(given?.secretAccessKey ? { sessionToken: undefined } : {}) };
  for (const [name, value] of Object.entries(given ?? {})) {
    if (typeof value === "object") merged[name] = mergeSecrets(merged[name] as Secrets | undefined, value);
    else if (value !== undefined) merged[name] = value || undefined;
  }
  return merged as T;
}

/** Which secrets are set, as dotted paths, so that a form can say so. */
export function secretNames(secrets: Secrets | undefined): string[] {
  return Object.entries(secrets ?? {}).flatMap(([name, value]) =>
    typeof value === "object" ? secretNames(value).map((inner) => `${name}.${inner}`) : value ? [name] : [],
  );
}
