import { Client, type ClientReadableStream, credentials, type ServiceError, status } from "@grpc/grpc-js";
import { UserError } from "../../base/user-error";
import { decodeMessage, encodeMessage, type Method, type Protocol, type Reply, rpcPath } from "../wire/messages";
import { CallError, describeErrors, redact } from "./errors";
import { type PluginProcess, providerName } from "./plugin-process";

export interface CallOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  /** More to keep out of an error. Asked only when there is one. */
  secrets?(): string[];
}

export interface ListEvents {
  events: Reply<"list">[];
  error?: string;
}

const DRAIN_OUTPUT_AFTER_MS = 1000;
const LOST_CONNECTION = [status.UNAVAILABLE, status.CANCELLED, status.INTERNAL];
const same = (bytes: Buffer): Buffer => bytes;

/** The gRPC calls to one process. */
export class Connection {
  /** What the process was given, and no error may hold. */
  readonly secrets: string[] = [];
  private readonly client: Client;
  private calls = 0;
  private drainTimer?: NodeJS.Timeout;
  private output?: ClientReadableStream<Buffer>;

  constructor(
    readonly process: PluginProcess,
    readonly protocol: Protocol,
    socket: string,
  ) {
    this.client = new Client(`unix:${socket}`, credentials.createInsecure(), {
      "grpc.max_receive_message_length": -1,
      "grpc.enable_http_proxy": 0,
      "grpc.enable_retries": 0,
      "grpc.enable_channelz": 0,
      "grpc.use_local_subchannel_pool": 1,
      // With the default of 64 KB, a large schema arrives in hundreds of round trips.
      "grpc-node.flow_control_window": 4 * 1024 * 1024,
    });
    void process.ended.then(() => this.client.close());
  }

  /** Rejects with a `CallError`, or with the signal's reason. */
  call<Name extends Method>(method: Name, request: object, options: CallOptions): Promise<Reply<Name>> {
    return this.whileDraining(options, async () => {
      const bytes = await this.send(method, encodeMessage(this.protocol, `${method}Request`, request), options);
      const reply = decodeMessage<Reply<Name>>(this.protocol, `${method}Reply`, bytes);
      const errors = describeErrors(reply.diagnostics);
      if (errors) throw new CallError("refused", this.redact(errors, options));
      return reply;
    });
  }

  /** Reads a listing to its end. `timeoutMs` bounds the wait for each event, so a long listing is never cut. */
  list(request: object, options: CallOptions): Promise<ListEvents> {
    return this.whileDraining(options, async () => {
      if (!this.process.isRunning) throw this.failure({ code: status.UNAVAILABLE, details: "" }, options);
      const bytes = encodeMessage(this.protocol, "listRequest", request);
      const stream = this.client.makeServerStreamRequest(rpcPath(this.protocol, "list"), same, same, bytes);
      const events: Reply<"list">[] = [];
      let isSilent = false;
      const cancel = (): void => stream.cancel();
      const timer = setTimeout(() => ((isSilent = true), cancel()), options.timeoutMs);
      options.signal?.addEventListener("abort", cancel);
      try {
        for await (const event of stream) {
          timer.refresh();
          events.push(decodeMessage(this.protocol, "listReply", event as Buffer));
        }
      } catch (error) {
        options.signal?.throwIfAborted();
        if (!isSilent) throw this.failure(error as ServiceError, options);
        // Cancelling ends the provider's retries, so the process can go on serving other types.
        return { events, error: this.failure({ code: status.DEADLINE_EXCEEDED, details: "" }, options).message };
      } finally {
        clearTimeout(timer);
        options.signal?.removeEventListener("abort", cancel);
      }
      const errors = describeErrors(events.flatMap(({ diagnostics }) => diagnostics));
      return { events, error: errors ? this.redact(errors, options) : undefined };
    });
  }

  private async whileDraining<Result>(options: CallOptions, work: () => Promise<Result>): Promise<Result> {
    options.signal?.throwIfAborted();
    if (this.calls++ === 0) this.drainTimer = setTimeout(() => this.drainOutput(), DRAIN_OUTPUT_AFTER_MS);
    try {
      return await work();
    } finally {
      if (--this.calls === 0) {
        clearTimeout(this.drainTimer);
        this.output?.cancel();
        this.output = undefined;
      }
    }
  }

  private send(method: Method, request: Buffer, options: CallOptions): Promise<Buffer> {
    const { signal, timeoutMs } = options;
    return new Promise((resolve, reject) => {
      if (!this.process.isRunning) return reject(this.failure({ code: status.UNAVAILABLE, details: "" }, options));
      const cancel = (): void => call.cancel();
      const deadline = Date.now() + timeoutMs;
      const call = this.client.makeUnaryRequest(
        rpcPath(this.protocol, method),
        same,
        same,
        request,
        { deadline },
        (error, reply) => {
          signal?.removeEventListener("abort", cancel);
          if (!error) resolve(reply!);
          else if (signal?.aborted) reject(signal.reason);
          // The provider knows the deadline too, and may be the first to cancel the call.
          else
            reject(
              this.failure(Date.now() >= deadline ? { code: status.DEADLINE_EXCEEDED, details: "" } : error, options),
            );
        },
      );
      signal?.addEventListener("abort", cancel);
    });
  }

  private failure({ code, details }: Pick<ServiceError, "code" | "details">, options: CallOptions): UserError {
    const name = providerName(this.process.provider);
    if (code === status.DEADLINE_EXCEEDED) {
      const advice = "It may be retrying a call that the cloud keeps refusing.";
      return new CallError("timeout", `${name} gave no answer within ${options.timeoutMs / 1000} seconds. ${advice}`);
    }
    if (LOST_CONNECTION.includes(code))
      return new CallError("crash", `${name} crashed. Another version of it may not.`);
    const kind = code === status.UNIMPLEMENTED ? "unimplemented" : "refused";
    return new CallError(kind, `${name} failed: ${this.redact(details, options)}`);
  }

  private redact(text: string, options: CallOptions): string {
    return redact(text, [...this.secrets, ...(options.secrets?.() ?? [])]);
  }

  /**
   * After its handshake a provider prints into this stream, and blocks once 64 KB are unread. The stream is open only
   * during calls, because it would keep Node alive.
   */
  private drainOutput(): void {
    if (!this.process.isRunning) return;
    this.output = this.client.makeServerStreamRequest("/plugin.GRPCStdio/StreamStdio", same, same, Buffer.alloc(0));
    this.output.on("error", () => {}).resume();
  }
}
