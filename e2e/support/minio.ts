import { emulatorEnvironment, sealedEnvironment } from "../../lib/sandbox/environment";
import { answers, freePort, startService } from "../../lib/sandbox/processes";
import { requireProgram } from "../../lib/sandbox/tools";
import { tempFolder } from "./folders";

/** An S3 server whose conditional writes, unlike moto's, are atomic. */
export async function startMinio() {
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const keys = { accessKeyId: "suture-test", secretAccessKey: "suture-test-secret" };
  const { stop } = await startService(requireProgram("minio"), ["server", "--address", address, await tempFolder()], {
    env: {
      ...sealedEnvironment(),
      MINIO_ROOT_USER: keys.accessKeyId,
      MINIO_ROOT_PASSWORD: keys.secretAccessKey,
      MINIO_BROWSER: "off",
      MINIO_UPDATE: "off",
      MINIO_CI_CD: "1",
    },
    isReady: () => answers(`${url}/minio/health/cluster`),
  });
  const config = () => ({ endpoint: url, region: "us-east-1", credentials: { ...keys }, forcePathStyle: true });
  return { url, keys, env: emulatorEnvironment(url, keys), config, stop };
}
