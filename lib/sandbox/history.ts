import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageRoot } from "../base/package-root";
import type { Repository } from "./repository";

interface Change {
  subject: string;
  author: string;
  daysAgo: number;
  /** Folders of `example/` that this commit adds. */
  add?: string[];
  edit?: { file: string; from: string; to: string };
}

const PLATFORM = "Platform team <platform@example.com>";
const PAYMENTS = "Payments team <payments@example.com>";
const DATA = "Data team <data@example.com>";

export const APPLIED_HISTORY: Change[] = [
  { subject: "Add the network and service modules", author: PLATFORM, daysAgo: 120, add: ["modules"] },
  { subject: "Run staging in its own account", author: PLATFORM, daysAgo: 96, add: ["envs/staging"] },
  { subject: "Launch production", author: PLATFORM, daysAgo: 81, add: ["envs/production"] },
  { subject: "Add invoices, images and order events", author: DATA, daysAgo: 54, add: ["data"] },
  { subject: "Run the edge proxy on DigitalOcean", author: PLATFORM, daysAgo: 45, add: ["edge"] },
  { subject: "Open the warehouse on Azure to the office", author: DATA, daysAgo: 40, add: ["analytics"] },
  { subject: "Archive audit logs with Terragrunt", author: PLATFORM, daysAgo: 33, add: ["live"] },
  { subject: "Apply production from CI", author: PLATFORM, daysAgo: 20, add: [".github"] },
  {
    subject: "Give checkout room for the winter sale",
    author: PAYMENTS,
    daysAgo: 12,
    edit: { file: "envs/production/terraform.tfvars", from: '"t3.small"', to: '"t3.medium"' },
  },
];

export const UNAPPLIED_HISTORY: Change[] = [
  {
    subject: "Keep billing logs for two years",
    author: DATA,
    daysAgo: 1,
    edit: { file: "data/terraform.tfvars", from: "365", to: "731" },
  },
];

const DAY_MS = 86_400_000;

export async function commitHistory(repository: Repository, history: Change[]): Promise<void> {
  const example = join(packageRoot(), "lib", "sandbox", "example");
  for (const { subject, author, daysAgo, add = [], edit } of history) {
    for (const folder of add) await cp(join(example, folder), join(repository.path, folder), { recursive: true });
    if (edit) {
      const text = await readFile(join(repository.path, edit.file), "utf8");
      await repository.write({ [edit.file]: text.replace(edit.from, edit.to) });
    }
    await repository.commit(subject, {}, { author, date: new Date(Date.now() - daysAgo * DAY_MS) });
  }
}
