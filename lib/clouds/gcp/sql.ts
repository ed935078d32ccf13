import { isBlank, type JsonObject } from "../../base/json";
import { at, blocks, compact, text, type Attributes } from "../../drift/attributes";
import type { KindOf } from "../kind";
import { path, restStep } from "../rest";
import { CloudError } from "../transport";
import type { Google } from "./api";

const PUBLIC = "settings.ip_configuration.ipv4_enabled";

const shape = (project: string, raw: JsonObject): Attributes => ({
  project,
  name: raw.name,
  database_version: raw.databaseVersion,
  settings: [
    compact({
      tier: at(raw, "settings.tier"),
      disk_size: Number(at(raw, "settings.dataDiskSizeGb")) || undefined,
      disk_autoresize: at(raw, "settings.storageAutoResize") !== false,
      ip_configuration: [compact({ ipv4_enabled: at(raw, "settings.ipConfiguration.ipv4Enabled") === true })],
    }),
  ],
  settings_version: at(raw, "settings.settingsVersion"),
  has_private_access:
    !isBlank(at(raw, "settings.ipConfiguration.privateNetwork")) ||
    at(raw, "settings.ipConfiguration.pscConfig.pscEnabled") === true,
});

async function* list(api: Google): AsyncGenerator<Attributes[]> {
  for await (const page of api.pages("sqladmin", `v1/${api.parent}/instances`))
    yield blocks(page.items).map((raw) => shape(api.project, raw));
}

export const sqlInstance: KindOf<Google> = {
  cloud: "gcp",
  type: "google_sql_database_instance",
  global: true,
  identify: (own) => text(own.name),
  fields: [
    {
      name: "database_version",
      // Google upgrades MySQL 8.0 by itself, and the provider takes all of its minor versions for equal.
      take: (version) => version && text(version).replace(/^MYSQL_8_0_\d+$/, "MYSQL_8_0"),
      fixed: "an engine cannot be downgraded",
    },
    { name: "settings.tier" },
    {
      name: "settings.disk_size",
      rule: (expected) => (text(at(expected, "settings.disk_autoresize")) === "false" ? "quantity" : "at-least"),
    },
    { name: PUBLIC, defaultInBlock: true },
  ],
  list,
  async get(api, id) {
    try {
      const raw = await api.find("sqladmin", `v1/${api.parent}${path`/instances/${id}`}`);
      return raw && shape(api.project, raw);
    } catch (error) {
      // Cloud SQL may answer 403 for an instance that does not exist. A whole listing tells the two apart.
      if (!(error instanceof CloudError) || error.failure !== "denied" || error.reply.code === "disabled") throw error;
      for await (const page of list(api)) {
        const listed = page.find((one) => one.name === id);
        if (listed) return listed;
      }
      return undefined;
    }
  },
  revert({ id, live, value, changes, refuse }, { steps }) {
    const settings: Attributes = { settingsVersion: live.settings_version };
    if (changes("settings.tier")) {
      settings.tier = value("settings.tier");
    }
    if (changes("settings.disk_size")) {
      if (Number(value("settings.disk_size")) < Number(at(live, "settings.disk_size")))
        refuse("A database's disk cannot be made smaller. Accept the new size into the code.");
      settings.dataDiskSizeGb = text(value("settings.disk_size"));
    }
    if (changes(PUBLIC)) {
      if (!value(PUBLIC) && !live.has_private_access)
        refuse("The public address is the only way in: the instance has no private network.");
      settings.ipConfiguration = { ipv4Enabled: value(PUBLIC) === true };
    }
    steps.push(
      restStep(
        "sqladmin",
        `PATCH ${path`v1/projects/${live.project}/instances/${id}`}`,
        { settings: compact(settings) },
        "Restore the instance's settings",
      ),
    );
  },
  inventory: true,
  permissions: { read: ["cloudsql.instances.get", "cloudsql.instances.list"], write: ["cloudsql.instances.update"] },
};
