import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { cbor } from "@smithy/core/cbor";
import { onLoopback } from "../../../support";

/** The AWS provider speaks CBOR to CloudWatch, and moto JSON. This translates, for Terraform only. */
export async function startCloudWatchBridge(motoUrl: string) {
  const server = createServer(async (request, response) => {
    const [, , service, , operation] = request.url!.split("/");
    const reply = await fetch(motoUrl, {
      method: "POST",
      headers: {
        authorization: request.headers.authorization!,
        "content-type": "application/x-amz-json-1.0",
        "x-amz-target": `${service}.${operation}`,
      },
      body: JSON.stringify(cbor.deserialize(await buffer(request))),
    });
    // The provider reads no timestamp, and CBOR would want them tagged.
    const body = JSON.parse((await reply.text()) || "{}", (key, value) =>
      /Timestamp$/.test(key) || value === null ? undefined : value,
    );
    response.writeHead(reply.status, { "smithy-protocol": "rpc-v2-cbor", "content-type": "application/cbor" });
    response.end(cbor.serialize(body));
  });
  const { url, stop } = await onLoopback(server);
  return { env: { AWS_ENDPOINT_URL_CLOUDWATCH: url }, stop };
}
