import { server } from "@/lib/server/handle";

const handle = (request: Request): Promise<Response> => server().handleRest(request);

export { handle as DELETE, handle as GET, handle as PATCH, handle as POST };
