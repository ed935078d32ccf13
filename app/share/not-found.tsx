import type { ReactNode } from "react";
import { Doorway } from "@/components/auth/doorway";

export default function ShareNotFound(): ReactNode {
  return (
    <Doorway
      title="This link does not work"
      description="It has expired, was revoked, or was not copied whole. Ask whoever sent it for a new one."
    />
  );
}
