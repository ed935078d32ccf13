import { server } from "@/lib/server/handle";

export function GET(request: Request): Promise<Response> {
  return server().handleOidcStart(request);
}
