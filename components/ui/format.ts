export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

const UNITS = [
  [86_400, "d"],
  [3600, "h"],
  [60, "min"],
] as const;

export function formatDuration(seconds: number): string {
  const [size, unit] = UNITS.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.round(seconds / size)} ${unit}`;
}

/** Such as `2026-07-01 14:05 GMT+2`. Without `timeZone`, in this machine's. */
export function formatTime(time: string, timeZone?: string): string {
  const date = new Date(time);
  if (timeZone === "UTC") return `${date.toISOString().slice(0, 16).replace("T", " ")} UTC`;
  const two = "2-digit";
  const format = new Intl.DateTimeFormat("en", {
    ...{ year: "numeric", month: two, day: two, hour: two, minute: two },
    hourCycle: "h23",
    timeZone,
    timeZoneName: "short",
  });
  const part = Object.fromEntries(format.formatToParts(date).map(({ type, value }) => [type, value]));
  return `${part.year}-${part.month}-${part.day} ${part.hour}:${part.minute} ${part.timeZoneName}`;
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
