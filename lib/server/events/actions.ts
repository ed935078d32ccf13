/** What the words in an action's name say of it, such as `DeleteQueue` or `v1.compute.firewalls.insert`. */

/** In lower case and in the singular, so that an action's words can be held against a type's and a field's. */
export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) =>
    word.toLowerCase().replace(/ies$/, "y").replace(/s$/, ""),
  );
}

const hasWord = (words: RegExp) => (action: string) => wordsOf(action).some((word) => words.test(word));

export const isTagging = hasWord(/^(tag|untag|tagging|label)$/);
export const isDeletion = hasWord(/^(delete|deletion|terminate|release|deregister|remove|destroy)$/);
const isMaking = hasWord(/^(create|insert|run|allocate|register|import|restore|copy)$/);

export function isCreation(action: string): boolean {
  return isMaking(action) && !isTagging(action);
}

/** A copy or a restore names its source too, so it does not count. */
const MAKES_NEW = /^(create|insert|run|allocate|register)$/;

/** The word for what an action makes: `group` for `CreateLogGroup`. */
export function createdBy(action: string): string | undefined {
  const words = wordsOf(action);
  return words.some((word) => MAKES_NEW.test(word)) ? words.findLast((word) => !MAKES_NEW.test(word)) : undefined;
}
