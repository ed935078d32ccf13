import { listenForEvents } from "../server/events/sources/listener";
import { JOBS } from "../server/jobs/all";
import { startWorker } from "../server/jobs/worker";
import { log } from "../server/log";
import { type InstallationFlags, withInstallation } from "./installation";
import { untilAskedToStop } from "./stop-signal";

export async function runWorker(flags: InstallationFlags): Promise<void> {
  const stopping = untilAskedToStop();
  await withInstallation({ ...flags, create: true }, async () => {
    const worker = await startWorker(JOBS);
    const stopListening = listenForEvents();
    process.on("SIGINT", worker.interrupt);
    log.info("worker started");
    await stopping;
    log.info("finishing running jobs before stopping");
    await Promise.all([stopListening(), worker.stop()]);
  });
  process.exit();
}
