import { asText } from "../values/convert";
import { Undecidable, type Value } from "../values/value";
import { computes, fail, type FunctionTable } from "./define";

interface Moment {
  /** The wall clock, held as if it were UTC. */
  clock: Date;
  /** `Z`, or as in `+02:00`. */
  zone: string;
  instant: number;
}

const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const DURATION_PART = /(\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h)/g;

function parseMoment(value: Value): Moment {
  const [whole, local = "", zone = ""] =
    /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)$/.exec(asText(value)) ?? [];
  const clock = new Date(`${local}Z`);
  if (!whole || clock.toJSON()?.slice(0, 19) !== local.slice(0, 19)) fail("the time is not in RFC 3339 form");
  if (/\.\d{4}/.test(local)) throw new Undecidable("Suture keeps times to the millisecond");
  return { clock, zone: zone.endsWith("00:00") ? "Z" : zone, instant: Date.parse(whole) };
}

function parseDuration(text: string): number {
  if (!/^[+-]?$/.test(text.replace(DURATION_PART, "")) ? !/^[+-]?0$/.test(text) : !/\d/.test(text))
    fail("the duration is invalid");
  const total = [...text.matchAll(DURATION_PART)].reduce(
    (sum, [, count, unit]) => sum + Number(count) * UNITS[unit!]!,
    0,
  );
  return text.startsWith("-") ? -total : total;
}

function dateParts({ clock, zone }: Moment): Record<string, string> {
  const name = (options: Intl.DateTimeFormatOptions) => clock.toLocaleString("en-US", { ...options, timeZone: "UTC" });
  const hours = clock.getUTCHours();
  const counts = {
    M: clock.getUTCMonth() + 1,
    D: clock.getUTCDate(),
    h: hours,
    H: hours % 12 || 12,
    m: clock.getUTCMinutes(),
    s: clock.getUTCSeconds(),
  };
  const [year, offset] = [clock.toISOString().slice(0, 4), zone === "Z" ? "+00:00" : zone];
  return {
    ...Object.fromEntries(
      Object.entries(counts).flatMap(([letter, count]) => [
        [letter, `${count}`],
        [letter + letter, `${count}`.padStart(2, "0")],
      ]),
    ),
    YYYY: year,
    YY: year.slice(2),
    MMMM: name({ month: "long" }),
    MMM: name({ month: "long" }).slice(0, 3),
    EEEE: name({ weekday: "long" }),
    EEE: name({ weekday: "short" }),
    AA: hours < 12 ? "AM" : "PM",
    aa: hours < 12 ? "am" : "pm",
    Z: zone,
    ZZZ: zone === "Z" ? "UTC" : offset.replace(":", ""),
    ZZZZ: offset.replace(":", ""),
    ZZZZZ: offset,
  };
}

export const timeFunctions: FunctionTable = {
  timecmp: computes(2, ([a, b]) => Math.sign(parseMoment(a).instant - parseMoment(b).instant)),
  timeadd: computes(2, ([time, duration]) => {
    const { clock, zone } = parseMoment(time);
    return new Date(Math.floor(clock.getTime() + parseDuration(asText(duration)))).toISOString().slice(0, 19) + zone;
  }),
  formatdate: computes(2, ([layout, time]) => {
    const parts = dateParts(parseMoment(time));
    return asText(layout).replace(/''|'((?:[^']|'')+)'|([a-zA-Z])\2*|'/g, (token, quoted?: string) =>
      token === "''" ? "'" : (quoted?.replaceAll("''", "'") ?? parts[token] ?? fail("the format is invalid")),
    );
  }),
};
