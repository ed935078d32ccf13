/**
 * The largest stack holds each service several times, with a suffix on its names and ids. The emulator would take many
 * minutes to make and read that many, so a call about a copy gets its original's reply, renamed.
 */
const NAME_OR_ID = /\b(svc-\d{4}|(subnet|sg|i|rtb)-[0-9a-f]{8,})\b/g;
const SUFFIX = /-copy\d+/g;

/** The first is the original's. */
export const copySuffixes = (copies: number) => Array.from({ length: copies }, (_, at) => (at ? `-copy${at}` : ""));
export const asCopy = (text: string, suffix: string) => text.replace(NAME_OR_ID, `$&${suffix}`);
export const asOriginal = (text: string) => text.replace(SUFFIX, "");
export const suffixIn = (text: string) => text.match(SUFFIX)?.[0];
