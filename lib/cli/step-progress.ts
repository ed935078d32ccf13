const QUIET_MS = 15_000;

export interface StepProgress {
  say(step: string): void;
  end(): void;
}

/** A line for each step of a long start, with the time so far, and another whenever a step has been quiet for long. */
export function stepProgress(write: (line: string) => void = console.error): StepProgress {
  const started = Date.now();
  const print = (text: string): void => {
    const seconds = Math.round((Date.now() - started) / 1000);
    write(`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}  ${text}`);
  };
  let timer: NodeJS.Timeout | undefined;
  return {
    say(step) {
      print(step);
      clearInterval(timer);
      timer = setInterval(() => print("  still working"), QUIET_MS).unref();
    },
    end: () => clearInterval(timer),
  };
}
