import { server } from "@/lib/server/handle";

export async function POST(request: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  return server().handlePush(request, (await params).id);
}
