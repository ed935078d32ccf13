import { readFile } from "node:fs/promises";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { isIP } from "node:net";
import { join } from "node:path";
import { onLoopback, requireProgram, runOrThrow, tempFolder } from "../../../support";

/**
 * Terraform reaches Azure and HCP only by HTTPS, at their own host names. This is a proxy for `env` that never dials
 * out: it answers every tunnel itself, as `host`, from a loopback server.
 */
export async function startTlsFront(host: string, target: string) {
  const folder = await tempFolder();
  const subject = ["-subj", `/CN=${host}`, "-addext", `subjectAltName=${isIP(host) ? "IP" : "DNS"}:${host}`];
  const files = ["-keyout", "key.pem", "-out", "cert.pem"];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"];
  await runOrThrow(requireProgram("openssl"), ["req", "-x509", ...key, ...subject, ...files], { cwd: folder });
  const pem = { key: await readFile(join(folder, "key.pem")), cert: await readFile(join(folder, "cert.pem")) };
  const tls = createTlsServer(pem, (incoming, outgoing) => {
    const { hostname, port } = new URL(target);
    const headers = { ...incoming.headers, "x-forwarded-proto": "https" };
    const onward = request({ hostname, port, method: incoming.method, path: incoming.url, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  const proxy = createServer().on("connect", (_, socket) => {
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    tls.emit("connection", socket);
  });
  const { url, stop } = await onLoopback(proxy);
  return { env: { HTTPS_PROXY: url, SSL_CERT_FILE: join(folder, "cert.pem") }, stop };
}
