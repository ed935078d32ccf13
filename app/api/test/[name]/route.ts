import { server } from "@/lib/server/handle";

export async function POST(request: Request, { params }: { params: Promise<{ name: string }> }): Promise<Response> {
  return server().handleConnectionTest(request, (await params).name);
}
