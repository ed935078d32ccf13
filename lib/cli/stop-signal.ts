/** Resolves on SIGTERM, on Ctrl-C, or when the process that forked this one goes away. */
export function untilAskedToStop(): Promise<void> {
  // When the log's reader has gone, Next would log each failed write, for ever, and no signal would be heard.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  return new Promise((resolve) => {
    // The handlers stay, because npm passes on a signal that the terminal has already sent to us.
    for (const event of ["SIGTERM", "SIGINT", "disconnect"]) process.on(event, () => resolve());
    if (process.send && !process.connected) resolve();
  });
}
