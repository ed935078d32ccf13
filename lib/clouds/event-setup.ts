/** What the Terraform that sets up events has in common across clouds. */

/** Of the queue, the topic and all else that the Terraform makes. */
export const EVENTS_NAME = "suture-events";

/** How often a message is delivered before the cloud moves it to the dead-letter queue. */
export const MOST_DELIVERIES = 10;
/** How long a message that was received, and not deleted, stays hidden. */
export const HIDDEN_SECONDS = 120;

/** A name from a form stays text in the code. */
export function quoted(value: string): string {
  return JSON.stringify(value).replace(/([$%])\{/g, "$1$1{");
}

export function quotedList(values: string[]): string {
  return `[${[...new Set(values)].map(quoted).join(", ")}]`;
}

export function requiredProvider(name: string, version: string): string {
  return `terraform {
  required_providers {
    ${name} = { source = "hashicorp/${name}", version = "${version}" }
  }
}`;
}

export const joinBlocks = (...blocks: string[]): string => `${blocks.join("\n\n")}\n`;
