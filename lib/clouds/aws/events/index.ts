import type { ConfigOf } from "../../account";
import type { EventsModule } from "../../events";
import { openQueue, queueOf } from "./queue";
import { awsSetup } from "./setup";

export const AWS_EVENTS: EventsModule = {
  addressOf(account) {
    const config = account as ConfigOf<"aws">;
    if (!config.events) return undefined;
    const { region, path } = queueOf(config);
    return `sqs:${region}/${path}`;
  },
  open: openQueue,
  setup: awsSetup,
};
