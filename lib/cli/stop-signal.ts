/** Resolves on SIGTERM, on Ctrl-C, or when the process that forked this one goes away. */
export function untilAskedToStop(): Promise<void> {
  return new Promise((resolve) => {
    // The handlers stay, because npm passes on a signal that the terminal has already sent to us.
    for (const event of ["SIGTERM", "SIGINT", "disconnect"]) process.on(event, () => resolve());
    if (process.send && !process.connected) resolve();
  });
}
