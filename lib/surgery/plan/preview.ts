/** What the dashboard and the command line both show of a plan. Safe to load in a browser. */
import type { Json } from "../../base/json";
import { providerName } from "../../terraform/provider-source";
import type { CloudOperation, PlannedChange } from "./schema";

type Planned = CloudOperation["resources"][number];

export interface PreviewStep {
  address: string;
  summary: string;
  /** The call, or the provider. */
  through: string;
  input?: Json;
  note?: string;
  isAlways: boolean;
}

export function describeProvider({ source, version }: NonNullable<Planned["provider"]>): string {
  return `${providerName(source)} ${version}`;
}

export function stepsOf({ resources }: CloudOperation): PreviewStep[] {
  return resources.flatMap(({ address, provider, steps, always }) => [
    ...(provider
      ? [
          {
            address,
            summary: "Update it in place through its provider",
            through: describeProvider(provider),
            note:
              provider.recomputed.length > 0 ? `Known only afterwards: ${provider.recomputed.join(", ")}.` : undefined,
            isAlways: false,
          },
        ]
      : []),
    ...[...steps, ...always].map((call) => {
      const { summary, service, action, input } = call;
      return { address, summary, through: `${service}:${action}`, input, isAlways: always.includes(call) };
    }),
  ]);
}

/** Of two lists of blocks, only the blocks that go and come, so that one rule among thirty can be seen. */
export function withoutKeptItems({ from, to }: PlannedChange): { from: Json; to: Json; kept: number } {
  if (!Array.isArray(from) || !Array.isArray(to)) return { from, to, kept: 0 };
  const onlyIn = (these: Json[], those: Json[]): Json[] => {
    const others = new Set(those.map((item) => JSON.stringify(item)));
    return these.filter((item) => typeof item !== "object" || !others.has(JSON.stringify(item)));
  };
  const [going, coming] = [onlyIn(from, to), onlyIn(to, from)];
  const isReordered = going.length + coming.length === 0;
  return isReordered ? { from, to, kept: 0 } : { from: going, to: coming, kept: from.length - going.length };
}
