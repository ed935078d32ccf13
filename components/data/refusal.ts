/** What was asked for does not exist, or is not for this reader. Asking again would not help. */
export class Refusal extends Error {}
