/** Days are the viewer's own: `2026-07-01` starts at midnight where they are. */

const dayOf = (year: number, month: number, day: number): string =>
  new Date(Date.UTC(year, month, day)).toISOString().slice(0, 10);

export function presetsAt(now: Date): { label: string; from: string; to: string }[] {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const quarter = month - (month % 3);
  const today = dayOf(year, month, day);
  return [
    { label: "Last 30 days", from: dayOf(year, month, day - 29), to: today },
    { label: "This quarter", from: dayOf(year, quarter, 1), to: today },
    { label: "Last quarter", from: dayOf(year, quarter - 3, 1), to: dayOf(year, quarter, 0) },
    { label: "Last year", from: dayOf(year - 1, 0, 1), to: dayOf(year, 0, 0) },
  ];
}

/** What is not a day is passed on, for the server to refuse. */
function instantOf(day: string | null, time: string): string | undefined {
  if (!day) return undefined;
  const instant = new Date(`${day}T${time}`);
  return Number.isNaN(instant.getTime()) ? day : instant.toISOString();
}

export function periodFromUrl(search: URLSearchParams): { from?: string; to?: string } {
  return { from: instantOf(search.get("from"), "00:00:00"), to: instantOf(search.get("to"), "23:59:59.999") };
}
