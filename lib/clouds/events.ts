/** What a cloud announces, in the same terms for every cloud, and the contract of what delivers it. */
import type { Account, AccountConfig, Cloud } from "./account";

/** `tool` is any other program, or one of the cloud's own services. A caller can forge this, so it proves nothing. */
export type EventVia = "console" | "cli" | "terraform" | "suture" | "tool";

export interface EventActor {
  /** The person behind any role or single sign-on; for a machine, its name. Absent when the record does not say. */
  person?: string;
  /** The identity that made the call, as the cloud spells it: an ARN, or a service account's address. */
  principal?: string;
  via: EventVia;
  /** With `via: "tool"`: its name, such as `Boto3` or `autoscaling.amazonaws.com`. */
  tool?: string;
}

interface Announced {
  /** The same for every delivery of this event, by whichever route. Unique within its cloud. */
  id: string;
  cloud: Cloud;
  /** When it happened, in ISO form. */
  time: string;
}

/** A call that succeeded and may have changed something. It says what to read again, and never what was found. */
export interface ChangeEvent extends Announced {
  kind: "change";
  /** As CRNs spell it. */
  account: string;
  /** Empty for a global service, or when the record names none: then any region may be meant. */
  region: string;
  /** The first label of the API's host: `ec2`, `monitoring`, `compute`, `sqladmin`. */
  service: string;
  /** `AuthorizeSecurityGroupIngress`, `v1.compute.firewalls.patch`. */
  action: string;
  actor: EventActor;
  /**
   * Every word of the record that could be a resource's id, ARN or name. They come from the call's parameters and may
   * be secrets, so they are matched in memory and never stored or logged.
   */
  candidates: string[];
}

/** An object was written to a bucket that holds states. It need not be a state: a lock file is announced too. */
export interface StateWrite extends Announced {
  kind: "state";
  bucket: string;
  key: string;
}

export type CloudEvent = ChangeEvent | StateWrite;

/** What one message held. Failed calls, reads and test messages give no event, and are not malformed. */
export interface Parsed {
  events: CloudEvent[];
  /** Why the message, or a part of it, could not be read. It quotes nothing of the message. */
  malformed?: string;
}

export interface Delivery extends Parsed {
  /** The source's own name for the message. */
  messageId: string;
  /** What acknowledges it. */
  receipt: string;
}

export interface Batch {
  deliveries: Delivery[];
  /** From a source that is a log and not a queue: where to go on from, once this batch is recorded. */
  cursor?: string;
  /** Why some messages were left for a later try. */
  problem?: string;
}

/** Delivers at least once, in any order. Its calls follow the current signal, and reject with a `UserError`. */
export interface EventSource {
  /** May wait some seconds for a message. `cursor` is the last one that a recorded batch gave. */
  receive(cursor?: string): Promise<Batch>;
  /** What is not acknowledged is delivered again. */
  acknowledge(deliveries: Delivery[]): Promise<void>;
  /** Checks that the source exists and may be read, and takes nothing from it. */
  check(): Promise<void>;
}

/** One root module that a user applies. */
export interface SetupFile {
  name: string;
  title: string;
  description: string;
  terraform: string;
}

export interface SetupRequest {
  config: AccountConfig;
  /** The cloud's id of the account. */
  cloudId: string;
  /** Of every registered backend. */
  backends: { type: string; bucket?: string; region?: string }[];
}

export interface EventsModule {
  /** What the account polls, if anything. Accounts that poll the same thing give the same address. */
  addressOf(config: AccountConfig): string | undefined;
  /** With the account's read credentials. */
  open(account: Account): EventSource;
  setup(request: SetupRequest): SetupFile[];
}
