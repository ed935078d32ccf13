import { createRequire } from "node:module";
import { ContainerClient, StorageSharedKeyCredential } from "@azure/storage-blob";
import { freePort, sealedEnvironment, startService, tempFolder } from "../../../support";

export async function startAzurite(account: string, container: string) {
  const accessKey = Buffer.from("a key for tests").toString("base64");
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const client = new ContainerClient(
    `${url}/${account}/${container}`,
    new StorageSharedKeyCredential(account, accessKey),
    {
      retryOptions: { maxTries: 1 },
    },
  );
  const program = createRequire(import.meta.url).resolve("azurite/dist/src/blob/main.js");
  const flags = ["--inMemoryPersistence", "--silent", "--skipApiVersionCheck", "--disableTelemetry"];
  const { stop } = await startService(
    process.execPath,
    [program, "--blobHost", "127.0.0.1", "--blobPort", `${port}`, ...flags],
    {
      cwd: await tempFolder(),
      env: { ...sealedEnvironment(), AZURITE_ACCOUNTS: `${account}:${accessKey}` },
      isReady: () => client.createIfNotExists().then(() => true),
    },
  );
  return { url, accessKey, stop };
}
