import { refusal } from "../../base/http";
import { poll } from "../../base/retry";
import { parseStateJson } from "../../terraform/state";
import { md5 } from "../checksum";
import type { BackendOf } from "../config";
import type { BackendDriver, StateStore, StoredState } from "../contract";
import { describeLocation, type LocationOf } from "../location";
import { StateLocked, WriteConflict, type LockInfo } from "../lock-info";
import { HcpApi, type HcpResource, type HcpWorkspace } from "./api";

type StateVersion = HcpResource<{ "hosted-state-download-url": string }>;

export const driver: BackendDriver<"hcp"> = {
  async discover(backend, onProgress) {
    const { hostname, organization, prefix } = backend.config;
    const api = new HcpApi(backend);
    const workspaces = await api.list<HcpWorkspace>(
      api.workspacesPath(),
      `list the workspaces of ${organization}`,
      onProgress,
    );
    return workspaces
      .filter(({ attributes }) => attributes.name.startsWith(prefix))
      .filter(({ relationships }) => relationships?.["current-state-version"]?.data !== null)
      .map(({ attributes }) => ({
        type: "hcp",
        workspace: attributes.name,
        hostname,
        organization,
        name: attributes.name,
        tags: attributes["tag-names"],
        workingDirectory: attributes["working-directory"] || undefined,
      }));
  },
  open: hcpStore,
};

function hcpStore(backend: BackendOf<"hcp">, location: LocationOf<"hcp">): StateStore {
  const label = describeLocation(location);
  const api = new HcpApi(backend);
  const workspace = () => api.workspace(location.name);
  // A workspace's lock has no id, so ours goes in its reason.
  const isOurs = (found: HcpWorkspace, { ID }: LockInfo) => found.locked && found["locked-reason"]?.includes(ID);

  async function currentVersion({ id, relationships }: HcpResource<HcpWorkspace>): Promise<StateVersion | undefined> {
    if (relationships?.["current-state-version"]?.data === null) return undefined;
    const reply = await api.send(`workspaces/${id}/current-state-version`);
    return api.parse<{ data: StateVersion }>(reply, `read the state of ${label}`).data;
  }

  async function read(): Promise<StoredState | undefined> {
    const version = await currentVersion(await workspace());
    if (!version) return undefined;
    const reply = await api.send(version.attributes["hosted-state-download-url"]);
    if (reply.status !== 200) throw refusal(reply, `download the state of ${label}`);
    return { bytes: reply.body, version: version.id };
  }

  /** Unlocking is refused while the new state version is still being processed. */
  async function release(info: LockInfo): Promise<void> {
    const unlock = async (attempt: number): Promise<true | undefined> => {
      const { id, attributes } = await workspace();
      if (!isOurs(attributes, info)) return true;
      const reply = await api.send(`workspaces/${id}/actions/unlock`, {});
      if (reply.status === 200) return true;
      if (attempt === 8 || ![400, 409, 503].includes(reply.status)) throw refusal(reply, `unlock ${label}`);
    };
    await poll(unlock, { firstWaitMs: 400, longestWaitMs: 20_000 });
  }

  return {
    read,
    async status() {
      const found = await workspace();
      return { version: (await currentVersion(found))?.id, locked: found.attributes.locked };
    },
    async lock(info) {
      const { id } = await workspace();
      const reply = await api.send(`workspaces/${id}/actions/lock`, { reason: `${info.Info} (lock ${info.ID})` });
      if (reply.status === 409) {
        const { attributes } = await workspace();
        if (!isOurs(attributes, info)) throw new StateLocked(label, { Operation: attributes["locked-reason"] ?? "" });
      } else api.parse(reply, `lock ${label}`);
      return {
        read,
        async write(bytes, previous, observe) {
          const { serial, lineage } = parseStateJson(bytes, label);
          await observe?.("put");
          if ((await currentVersion(await workspace()))?.id !== previous.version) throw new WriteConflict(label);
          const attributes = { serial, lineage, md5: md5(bytes), state: bytes.toString("base64") };
          const created = await api.send(`workspaces/${id}/state-versions`, {
            data: { type: "state-versions", attributes },
          });
          if (created.status === 409 || created.status === 412) throw new WriteConflict(label);
          api.parse(created, `write the state of ${label}`);
        },
        release: () => release(info),
      };
    },
    unlockAbandoned: release,
  };
}
