import type { PartOf } from "../../part";
import type { Aws } from "../api";

/** How a part is read and compared. The table adds who would own it. */
export type PartReader = Omit<PartOf<Aws>, "owner" | "declare">;
