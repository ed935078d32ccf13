/** The sandbox's second cloud. Its state is written here, since DigitalOcean's provider is not among our tools. */
import { PutObjectCommand, S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { randomUUID } from "node:crypto";
import { type DigitalOceanServer, EXAMPLES } from "./digitalocean-server";
import { writtenState } from "./written-state";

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

  const state = { digitalocean_database_cluster: database, digitalocean_droplet: droplet };
  const Body = writtenState("digitalocean/digitalocean", state);
  await new S3Client(s3).send(new PutObjectCommand({ Bucket, Key: "edge.tfstate", Body }));
}

export function changeEdge({ data }: DigitalOceanServer): void {
  data.droplets[0]!.size_slug = "s-8vcpu-16gb";
  data.droplets.push(EXAMPLES.droplet(302, "load-test", "s-4vcpu-8gb", region));
}
