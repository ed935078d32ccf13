"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { LINKS } from "./links";

const TICK = { fill: "var(--color-muted)", fontSize: 11 };
const dayName = (day: unknown): string =>
  new Date(String(day)).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });

export default function TrendChart({ days }: { days: { day: string; open: number }[] }): ReactNode {
  const router = useRouter();
  return (
    <ResponsiveContainer>
      <BarChart
        data={days}
        title="Open findings on each of the last 30 days"
        margin={{ top: 6, right: 12, bottom: 0, left: 0 }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          dataKey="day"
          tickFormatter={dayName}
          tick={TICK}
          tickLine={false}
          axisLine={false}
          minTickGap={36}
          interval="preserveEnd"
        />
        <YAxis allowDecimals={false} tick={TICK} tickLine={false} axisLine={false} width="auto" />
        <Tooltip
          labelFormatter={dayName}
          cursor={{ fill: "var(--color-sunken)" }}
          contentStyle={{ background: "var(--color-surface)", border: "1px solid var(--color-line)", borderRadius: 6 }}
        />
        <Bar
          dataKey="open"
          name="Open findings"
          fill="var(--color-accent)"
          radius={[2, 2, 0, 0]}
          isAnimationActive={false}
          cursor="pointer"
          onClick={(bar) => router.push(LINKS.day(String(bar.payload.day)))}
        />
      </BarChart>
    </ResponsiveContainer>
  );
}
