/** Vitest's global setup: one PostgreSQL for the whole run, started when the first test asks for a database. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    /** Answers with the URL of a migrated database, to be used only as a template. */
    postgresTemplate: string;
  }
}

async function startWithTemplate() {
  const [{ startPostgres }, { readConfig }, { migrate }, { openQueue }] = await Promise.all([
    import("./postgres"),
    import("../../lib/server/config"),
    import("../../lib/server/db/migrate"),
    import("../../lib/server/jobs/queue"),
  ]);
  const postgres = await startPostgres();
  const template = await postgres.createDatabase("migrated");
  const config = readConfig({}, { DATABASE_URL: template });
  await migrate(config);
  await (await openQueue(config)).close();
  return { template, stop: postgres.stop };
}

export default async function setup(project: TestProject) {
  let starting: ReturnType<typeof startWithTemplate> | undefined;
  const server = createServer((_, response) => {
    // A busy client could otherwise ask again just as its idle connection is closed.
    response.setHeader("connection", "close");
    (starting ??= startWithTemplate()).then(
      ({ template }) => response.end(template),
      (error) => response.writeHead(500).end(String(error)),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  project.provide("postgresTemplate", `http://127.0.0.1:${(server.address() as AddressInfo).port}`);

  return async () => {
    server.close().closeAllConnections();
    await (await starting?.catch(() => undefined))?.stop();
  };
}
