import { server } from "@/lib/server/handle";

export async function GET(request: Request, { params }: { params: Promise<{ name: string }> }): Promise<Response> {
  return server().handlePageQuery(request, (await params).name);
}
