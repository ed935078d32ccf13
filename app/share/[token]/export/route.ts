import { server } from "@/lib/server/handle";

export async function GET(request: Request, { params }: { params: Promise<{ token: string }> }): Promise<Response> {
  return server().handleShareExport(request, (await params).token);
}
