/** Where to go after signing in: only ever a page of ours. */
export function localPath(next: string | null | undefined): string {
  return next && /^\/(?![/\\])[!-~]*$/.test(next) ? next : "/";
}
