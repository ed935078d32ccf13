/** No Node imports: the stack's settings form validates with this too. */
import { Cron } from "croner";
import { z } from "zod";

const HOUR_MS = 3_600_000;

const instant = z.iso.datetime({ offset: true, error: "Write a time with its zone, such as 2027-01-04T09:00:00Z." });
const reason = z.string().max(200).optional();

const freezeSchema = z
  .strictObject({
    from: instant.optional(),
    to: instant.optional(),
    cron: z.string().optional(),
    hours: z.number().positive().max(8784).optional(),
    timezone: z.string().optional(),
    reason,
  })
  .refine(
    ({ from, to, cron, hours }) =>
      from && to ? !cron && Date.parse(from) < Date.parse(to) : cron && hours && !from && !to,
    "Give either from and a later to, or cron and hours.",
  )
  .refine((window) => {
    try {
      frozenUntil(window, new Date());
      return true;
    } catch {
      return false;
    }
  }, 'Write a schedule such as "0 18 * * FRI", and a time zone such as Europe/Paris.');

export const policyRulesSchema = z.strictObject({
  /** Addresses of instances, blocks or modules, and CRNs. `*` stands for anything. */
  protected: z.array(z.string().trim().min(1).max(1024)).max(1000).optional(),
  freeze: z.array(freezeSchema).max(100).optional(),
  /** Rego files or folders in the repository. */
  rego: z.array(z.string().trim().min(1)).max(100).optional(),
  /** Lets a state be written where Terraform takes no lock. */
  allowUnlocked: z.boolean().optional(),
});
export type PolicyRules = z.infer<typeof policyRulesSchema>;

interface FreezeWindow {
  from?: string;
  to?: string;
  cron?: string;
  hours?: number;
  timezone?: string;
}

/** The end of the window, if `now` is in it. */
export function frozenUntil(
  { from, to, cron, hours = 0, timezone = "UTC" }: FreezeWindow,
  now: Date,
): Date | undefined {
  if (!cron) return new Date(from ?? 0) <= now && now < new Date(to ?? 0) ? new Date(to!) : undefined;
  const start = new Cron(cron, { timezone }).nextRun(new Date(now.getTime() - hours * HOUR_MS));
  return start && start <= now ? new Date(start.getTime() + hours * HOUR_MS) : undefined;
}

/** A pattern also covers what lies under it: a module's resources, and a block's instances. */
export function covers(pattern: string, address: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  const endsAt = (end: number) => end === address.length || address[end] === "." || address[end] === "[";
  if (!address.startsWith(first)) return false;
  if (last === undefined) return endsAt(first.length);
  let at = first.length;
  for (const part of rest) {
    at = address.indexOf(part, at);
    if (at === -1) return false;
    at += part.length;
  }
  for (; at <= address.length; at++) if (address.startsWith(last, at) && endsAt(at + last.length)) return true;
  return false;
}
