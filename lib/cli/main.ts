import { Command } from "commander";
import { isUserError, traceOf } from "../base/user-error";
import { addCoverageCommand } from "./coverage";
import { addLocateCommand } from "./locate";
import { addPipelineCommand } from "./pipeline";
import { addReviewCommand } from "./review";
import { addScanCommand } from "./scan";
import { addServerCommands } from "./server-commands";
import { addSurgeryCommands } from "./surgery";

// A command's file only declares its flags and imports its work lazily, so that `suture scan` starts fast.
const program = new Command("suture")
  .description("Find infrastructure drift, trace it to its line and commit, and repair it.")
  .showHelpAfterError("Run with --help for usage.");

addScanCommand(program);
addReviewCommand(program);
addSurgeryCommands(program);
addLocateCommand(program);
addPipelineCommand(program);
addCoverageCommand(program);
addServerCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(isUserError(error) ? `Error: ${error.message}` : traceOf(error));
  process.exitCode = 1;
}
