/** The sandbox's second cloud. Its state is written here, since DigitalOcean's provider is not among our tools. */
import { PutObjectCommand, S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { randomUUID } from "node:crypto";
import { type DigitalOceanServer, EXAMPLES } from "./digitalocean-server";

const region = "ams3";

export async function applyEdge({ data }: DigitalOceanServer, s3: S3ClientConfig, Bucket: string): Promise<void> {
  const droplet = { id: "301", name: "proxy", image: "debian-12-x64", region, size: "s-2vcpu-4gb" };
  const database = {
    id: randomUUID(),
    name: "sessions",
    engine: "pg",
    version: "16",
    region,
    size: "db-s-2vcpu-4gb",
    node_count: 2,
  };
  data.droplets.push(EXAMPLES.droplet(Number(droplet.id), droplet.name, droplet.size, region));
  data.databases.push(EXAMPLES.database(database.id, database.name, database.size, region, randomUUID()));

  const resources = Object.entries({ digitalocean_database_cluster: database, digitalocean_droplet: droplet }).map(
    ([type, attributes]) => ({
      mode: "managed",
      type,
      name: attributes.name,
      provider: 'provider["registry.opentofu.org/digitalocean/digitalocean"]',
      instances: [{ schema_version: 0, attributes }],
    }),
  );
  const state = { version: 4, terraform_version: "1.11.5", serial: 1, lineage: randomUUID(), outputs: {}, resources };
  await new S3Client(s3).send(new PutObjectCommand({ Bucket, Key: "edge.tfstate", Body: JSON.stringify(state) }));
}

export function changeEdge({ data }: DigitalOceanServer): void {
  data.droplets[0]!.size_slug = "s-8vcpu-16gb";
  data.droplets.push(EXAMPLES.droplet(302, "load-test", "s-4vcpu-8gb", region));
}
