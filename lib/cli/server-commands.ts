import { type Command, InvalidArgumentError, Option } from "commander";
import { ROLES } from "../server/access/role-names";

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

export function addServerCommands(program: Command): void {
  const command = (name: string, description: string, parent = program): Command =>
    parent
      .command(name)
      .description(description)
      .option("--data-dir <folder>", "where the database, key and caches are (default: .data)");
  const tasks = (): Promise<typeof import("./run-maintenance")> => import("./run-maintenance");

  command("serve", "serve the dashboard and the API")
    .option("--port <number>", "the port to listen on", port, 3000)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--no-worker", "leave scans and surgeries to separate `suture worker` processes")
    .option("--sandbox", "try Suture on an emulated cloud; nothing is kept")
    .addOption(new Option("--dev", "recompile pages as they change").hideHelp())
    .action(async (options) => (await import("./run-serve")).runServe(options));

  command("worker", "run scans, surgeries and notifications").action(async (options) =>
    (await import("./run-worker")).runWorker(options),
  );

  command("import", "register the accounts, backends, repositories and stacks of a YAML file")
    .argument("<file>")
    .option("--dry-run", "say what would change, and change nothing")
    .action(async (file, options) => (await import("./run-configuration")).runImport(file, options));

  command("export", "write the file that `suture import` reads, with secrets as references")
    .argument("[file]", "where to write it (default: standard output)")
    .action(async (file, options) => (await import("./run-configuration")).runExport(file, options));

  command("reset-password", "print a one-time link that sets a user's password")
    .argument("<email>")
    .action(async (email, options) => (await tasks()).runResetPassword(email, options));

  command(
    "create",
    "print a new API token; it needs no user and no running server",
    program.command("token").description("manage API tokens"),
  )
    .addOption(new Option("--role <role>", "what the token may do").choices(ROLES).makeOptionMandatory())
    .requiredOption("--name <name>", "its name in the list of tokens and in the audit log")
    .option("--label <key=value...>", "limit it to stacks with these labels")
    .option("--account <id...>", "limit it to stacks in these cloud accounts")
    .option("--expires-in-days <days>", "when it expires (default: never)", Number)
    .action(async (options) => (await tasks()).runCreateToken(options));

  command("backup", "write the whole database to one file, while serving or not")
    .argument("<file>")
    .action(async (file, options) => (await tasks()).runBackup(file, options));

  command("restore", "load a backup into this installation's database, SQLite or PostgreSQL")
    .argument("<file>")
    .option("--replace", "overwrite the data that is there")
    .action(async (file, options) => (await tasks()).runRestore(file, options));

  command("rotate-key", "replace the encryption key").action(async (options) => (await tasks()).runRotateKey(options));
}
