/** A stand-in for the part of Proxmox VE's API that Suture uses, behind a certificate that no authority signed. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { serveJson, type JsonReply, type JsonRequest } from "../../../../lib/sandbox/json-server";

export const TOKEN = { id: "suture@pve!scan", secret: "11111111-2222-3333-4444-555555555555" };

export function proxmoxError(status: number, statusText: string): JsonReply {
  return { status, statusText, body: { data: null } };
}

function selfSigned() {
  const subject = ["-subj", "/CN=pve", "-addext", "subjectAltName=IP:127.0.0.1"];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "-"];
  const pem = execFileSync("openssl", ["req", "-x509", "-days", "2", ...key, ...subject], {
    encoding: "utf8",
    stdio: "pipe",
  });
  return { key: pem, cert: pem.slice(pem.indexOf("-----BEGIN CERTIFICATE")) };
}

export async function startProxmox() {
  /** `hidden` is a VM on which the token lacks VM.Audit. */
  const machines = new Map<number, { node: string; hidden?: boolean; config: Record<string, any> }>();
  const digestOf = (config: object) => createHash("sha1").update(JSON.stringify(config)).digest("hex");

  function answer({ method, path, authorization, body }: JsonRequest): JsonReply {
    if (authorization !== `PVEAPIToken=${TOKEN.id}=${TOKEN.secret}`) return proxmoxError(401, "invalid token value!");
    if (path === "/api2/json/cluster/resources") {
      const visible = [...machines].filter(([, { hidden }]) => !hidden);
      return {
        body: {
          data: visible.map(([vmid, { node, config }]) => ({
            id: `qemu/${vmid}`,
            type: "qemu",
            vmid,
            node,
            name: config.name,
            template: config.template ?? 0,
          })),
        },
      };
    }
    const [, node, vmid] = /^\/api2\/json\/nodes\/([^/]+)\/qemu\/(\d+)\/config$/.exec(path) ?? [];
    if (!vmid) return proxmoxError(501, `Method '${method} ${path}' not implemented`);
    const machine = machines.get(Number(vmid));
    if (machine?.hidden) return proxmoxError(403, `Permission check failed (/vms/${vmid}, VM.Audit)`);
    if (machine?.node !== node)
      return proxmoxError(500, `Configuration file 'nodes/${node}/qemu-server/${vmid}.conf' does not exist`);
    if (method === "GET") return { body: { data: { ...machine.config, digest: digestOf(machine.config) } } };
    const { digest, delete: unset, ...settings } = body;
    if (digest !== digestOf(machine.config)) return proxmoxError(500, "checksum mismatch (file change by other user?)");
    Object.assign(machine.config, settings);
    delete machine.config[String(unset)];
    return { body: { data: null } };
  }

  const tls = selfSigned();
  return Object.assign(await serveJson(answer, tls), { machines, ca: tls.cert });
}
