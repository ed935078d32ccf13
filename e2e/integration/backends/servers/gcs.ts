import { serve } from "./serve";

/** The parts of Cloud Storage's JSON API that a backend uses, and the XML API's download. One object to a page. */
export function startGcs(bucket: string, token: string) {
  const objects = new Map<string, { data: Buffer; generation: string }>();
  let generations = 1000;
  const describe = (name: string) => ({
    bucket,
    name,
    generation: objects.get(name)!.generation,
    size: `${objects.get(name)!.data.length}`,
  });
  const failure = (code: number) => [code, { error: { code, message: `${code}` } }] as [number, object];
  return serve(({ method, url, headers, body }) => {
    if (headers.authorization !== `Bearer ${token}`) return failure(401);
    const query = Object.fromEntries(url.searchParams);
    const json = /^(?:\/upload)?\/storage\/v1\/b\/([^/]+)\/o(?:\/(.+))?$/.exec(url.pathname);
    const [, inBucket, encoded] = json ?? /^\/([^/]+)\/(.+)$/.exec(url.pathname) ?? [];
    if (inBucket !== bucket) return failure(404);
    if (method === "GET" && !encoded) {
      const names = [...objects.keys()].filter((name) => name.startsWith(query.prefix ?? "")).sort();
      const at = Number(query.pageToken || 0);
      return [
        200,
        {
          items: names.slice(at, at + 1).map(describe),
          nextPageToken: at + 1 < names.length ? `${at + 1}` : undefined,
        },
      ];
    }
    const name = encoded ? decodeURIComponent(encoded) : query.name;
    const object = objects.get(name);
    if (method !== "POST" && !object) return failure(404);
    if (query.ifGenerationMatch && query.ifGenerationMatch !== (object?.generation ?? "0")) return failure(412);
    if (method === "DELETE") return (objects.delete(name), [204]);
    if (method === "POST") {
      objects.set(name, {
        data: query.uploadType === "multipart" ? mediaPart(body) : body,
        generation: `${++generations}`,
      });
      return [200, describe(name)];
    }
    return json && query.alt !== "media"
      ? [200, describe(name)]
      : [200, object!.data, { "x-goog-generation": object!.generation }];
  });
}

function mediaPart(body: Buffer) {
  const text = body.toString();
  const part = text.split(text.slice(0, text.indexOf("\r\n")))[2];
  return Buffer.from(part.slice(part.indexOf("\r\n\r\n") + 4, -2));
}
