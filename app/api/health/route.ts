import { server } from "@/lib/server/handle";

export const dynamic = "force-dynamic";

export function GET(): Promise<Response> {
  return server().handleHealth();
}
