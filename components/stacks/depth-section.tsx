"use client";

import { type ReactNode, useState } from "react";
import { DEPTHS } from "@/lib/server/stacks/settings";
import { DEPTH_TEXTS } from "../scans/depth";
import { Badge } from "../ui/badge";
import { ChoiceCard } from "../ui/choice-card";
import { CheckField, SelectField } from "../ui/fields";
import { Section } from "./settings-section";
import type { Stack } from "./stack-frame";

export function DepthSection({ stack }: { stack: Stack }): ReactNode {
  const [depth, setDepth] = useState(stack.settings.depth);
  return (
    <Section
      stack={stack}
      title="Depth"
      description="How much of each resource a scan compares."
      toInput={({ settings }) => ({ settings: { binary: null, ...(settings as object), depth } })}
    >
      <div role="radiogroup" aria-label="Depth" className="flex flex-col gap-2">
        {DEPTHS.map((each) => (
          <ChoiceCard
            key={each}
            name="depth"
            checked={each === depth}
            onChoose={() => setDepth(each)}
            title={
              <>
                {DEPTH_TEXTS[each].label} {each === "full" && <Badge tone="accent">Recommended</Badge>}
              </>
            }
          >
            {DEPTH_TEXTS[each].about}
          </ChoiceCard>
        ))}
      </div>
      {depth === "full" && (
        <CheckField
          name="settings.readSecrets"
          label="Read secrets"
          defaultChecked={stack.settings.readSecrets}
          hint="Also checks resources whose read returns a secret, such as a Secrets Manager version. The values pass through the worker and are never shown. The credentials must be allowed to read them."
        />
      )}
      <SelectField
        name="settings.binary"
        label="Program"
        defaultValue={stack.settings.binary}
        hint="For whatever runs a plan, such as a deep scan."
        options={[
          ["", "As the state suggests"],
          ["terraform", "terraform"],
          ["tofu", "tofu"],
        ]}
      />
    </Section>
  );
}
