import type { ConfigOf } from "../../account";
import type { EventsModule } from "../../events";
import { googleSetup } from "./setup";
import { openSubscription } from "./subscription";

export const GOOGLE_EVENTS: EventsModule = {
  addressOf(config) {
    const { events } = config as ConfigOf<"gcp">;
    return events && `pubsub:${events.subscription}`;
  },
  open: openSubscription,
  setup: googleSetup,
};
