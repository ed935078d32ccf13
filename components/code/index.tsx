"use client";

import dynamic from "next/dynamic";
import { Skeleton } from "../ui/states";

/** Read-only Monaco views, loaded when first shown. Each fills its parent, which needs a height. */
export const Code = dynamic(() => import("./monaco").then((module) => module.Code), {
  ssr: false,
  loading: () => <Skeleton />,
});
export const Diff = dynamic(() => import("./monaco").then((module) => module.Diff), {
  ssr: false,
  loading: () => <Skeleton />,
});
