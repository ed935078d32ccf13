/** The parts of the plugin protocol that we use, by field number. Whatever is not declared is skipped unread. */
import protobuf from "protobufjs/light.js";

export type Protocol = 5 | 6;

export interface WireValue {
  msgpack?: Uint8Array;
  json?: Uint8Array;
}
export interface WirePath {
  steps: { name?: string; key?: string; index?: number }[];
}
export interface Diagnostic {
  severity?: number;
  summary?: string;
  detail?: string;
  path?: WirePath;
}
export interface WireIdentity {
  data?: WireValue;
}
export interface WireAttribute {
  name: string;
  type?: Uint8Array;
  description?: string;
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
  deprecated?: boolean;
  writeOnly?: boolean;
  nested?: { attributes: WireAttribute[]; nesting: number };
}
export interface WireBlock {
  description?: string;
  attributes: WireAttribute[];
  blocks: { name: string; block?: WireBlock; nesting: number; minItems?: number; maxItems?: number }[];
}

/** What each call answers, beside its diagnostics. */
export interface Replies {
  schema: {
    provider?: Uint8Array;
    resources: { name: string; schema?: Uint8Array }[];
    lists: { name: string; schema?: Uint8Array }[];
    capabilities?: { schemaOptional?: boolean };
  };
  identitySchemas: {
    identities: { name: string; schema: { version?: number; attributes: { name: string; type: Uint8Array }[] } }[];
  };
  configure: object;
  validate: object;
  upgrade: { state?: WireValue };
  upgradeIdentity: { identity?: WireIdentity };
  read: { state?: WireValue; private?: Uint8Array; identity?: WireIdentity; deferred?: object };
  plan: Replies["read"] & { replace: WirePath[]; legacyTypeSystem?: boolean };
  apply: Replies["read"];
  /** One event of a stream. */
  list: { identity?: WireIdentity; displayName?: string };
  import: { resources: (Replies["read"] & { type: string })[]; deferred?: object };
}
export type Method = keyof Replies;
export type Reply<Name extends Method> = Replies[Name] & { diagnostics: Diagnostic[] };

/** Each field is `name:type:number`, and `[]` after the type repeats it. */
const MESSAGES: Record<string, string> = {
  Empty: "",
  Value: "msgpack:bytes:1 json:bytes:2",
  Identity: "data:Value:1",
  Path: "steps:Step[]:1",
  Step: "name:string:1 key:string:2 index:int64:3",
  Diagnostic: "severity:int32:1 summary:string:2 detail:string:3 path:Path:4",
  Client: "writeOnlyAllowed:bool:2",
  Server: "schemaOptional:bool:2",
  Pair: "key:string:1 value:string:2",
  Stored: "json:bytes:1 flatmap:Pair[]:2",
  Imported: "type:string:1 state:Value:2 private:bytes:3 identity:Identity:4",
  Schema: "version:int64:1 block:Block:2",
  Block: "attributes:Attribute[]:2 blocks:NestedBlock[]:3 description:string:4",
  NestedBlock: "name:string:1 block:Block:2 nesting:int32:3 minItems:int64:4 maxItems:int64:5",
  NestedType: "attributes:Attribute[]:1 nesting:int32:3",
  // A schema stays as bytes until its type is asked for: all of AWS's would take hundreds of megabytes as objects.
  NamedSchema: "name:string:1 schema:bytes:2",
  NamedIdentity: "name:string:1 schema:IdentitySchema:2",
  IdentitySchema: "version:int64:1 attributes:IdentityAttribute[]:2",
  IdentityAttribute: "name:string:1 type:bytes:2",
};

const ATTRIBUTE =
  "name:string:1 type:bytes:2 description:string:3 required:bool:4 optional:bool:5 computed:bool:6 sensitive:bool:7 deprecated:bool:9";
const ATTRIBUTES = { 5: `${ATTRIBUTE} writeOnly:bool:10`, 6: `${ATTRIBUTE} nested:NestedType:10 writeOnly:bool:11` };

/** `rpc` is the name in protocol 6, and in protocol 5 unless there is an `rpc5`. */
const METHODS: Record<Method, { rpc: string; rpc5?: string; request: string; reply: string }> = {
  schema: {
    rpc: "GetProviderSchema",
    rpc5: "GetSchema",
    request: "",
    reply:
      "provider:bytes:1 resources:NamedSchema[]:2 diagnostics:Diagnostic[]:4 capabilities:Server:6 lists:NamedSchema[]:9",
  },
  identitySchemas: {
    rpc: "GetResourceIdentitySchemas",
    request: "",
    reply: "identities:NamedIdentity[]:1 diagnostics:Diagnostic[]:2",
  },
  configure: {
    rpc: "ConfigureProvider",
    rpc5: "Configure",
    request: "terraformVersion:string:1 config:Value:2 client:Client:3",
    reply: "diagnostics:Diagnostic[]:1",
  },
  validate: {
    rpc: "ValidateResourceConfig",
    rpc5: "ValidateResourceTypeConfig",
    request: "type:string:1 config:Value:2 client:Client:3",
    reply: "diagnostics:Diagnostic[]:1",
  },
  upgrade: {
    rpc: "UpgradeResourceState",
    request: "type:string:1 version:int64:2 stored:Stored:3",
    reply: "state:Value:1 diagnostics:Diagnostic[]:2",
  },
  upgradeIdentity: {
    rpc: "UpgradeResourceIdentity",
    request: "type:string:1 version:int64:2 stored:Stored:3",
    reply: "identity:Identity:1 diagnostics:Diagnostic[]:2",
  },
  import: {
    rpc: "ImportResourceState",
    request: "type:string:1 id:string:2 client:Client:3 identity:Identity:4",
    reply: "resources:Imported[]:1 diagnostics:Diagnostic[]:2 deferred:Empty:3",
  },
  list: {
    rpc: "ListResource",
    request: "type:string:1 config:Value:2 limit:int64:4",
    reply: "identity:Identity:1 displayName:string:2 diagnostics:Diagnostic[]:4",
  },
  read: {
    rpc: "ReadResource",
    request: "type:string:1 prior:Value:2 private:bytes:3 meta:Value:4 client:Client:5 identity:Identity:6",
    reply: "state:Value:1 diagnostics:Diagnostic[]:2 private:bytes:3 deferred:Empty:4 identity:Identity:5",
  },
  plan: {
    rpc: "PlanResourceChange",
    request:
      "type:string:1 prior:Value:2 proposed:Value:3 config:Value:4 private:bytes:5 meta:Value:6 client:Client:7 identity:Identity:8",
    reply:
      "state:Value:1 replace:Path[]:2 private:bytes:3 diagnostics:Diagnostic[]:4 legacyTypeSystem:bool:5 deferred:Empty:6 identity:Identity:7",
  },
  apply: {
    rpc: "ApplyResourceChange",
    request:
      "type:string:1 prior:Value:2 planned:Value:3 config:Value:4 private:bytes:5 meta:Value:6 identity:Identity:7",
    reply: "state:Value:1 private:bytes:2 diagnostics:Diagnostic[]:3 identity:Identity:5",
  },
};

const roots = new Map<Protocol, protobuf.Root>();

function messageType(protocol: Protocol, name: string): protobuf.Type {
  let root = roots.get(protocol);
  if (!root) {
    root = new protobuf.Root();
    const calls = Object.entries(METHODS).flatMap(([method, { request, reply }]) => [
      [`${method}Request`, request] as const,
      [`${method}Reply`, reply] as const,
    ]);
    for (const [message, fields] of [...Object.entries({ ...MESSAGES, Attribute: ATTRIBUTES[protocol] }), ...calls]) {
      const type = new protobuf.Type(message);
      for (const [, field, of, repeated, number] of fields.matchAll(/(\w+):(\w+)(\[\])?:(\d+)/g)) {
        type.add(new protobuf.Field(field!, Number(number), of!, repeated && "repeated"));
      }
      root.add(type);
    }
    roots.set(protocol, root);
  }
  return root.get(name) as protobuf.Type;
}

export function encodeMessage(protocol: Protocol, name: string, message: object): Buffer {
  const bytes = messageType(protocol, name).encode(message).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A field that was not sent is absent, but for a repeated one, which is empty. */
export function decodeMessage<Message>(protocol: Protocol, name: string, bytes: Uint8Array): Message {
  const type = messageType(protocol, name);
  return type.toObject(type.decode(bytes), { longs: Number, arrays: true }) as Message;
}

export function rpcPath(protocol: Protocol, method: Method): string {
  const { rpc, rpc5 = rpc } = METHODS[method];
  return `/tfplugin${protocol}.Provider/${protocol === 5 ? rpc5 : rpc}`;
}
