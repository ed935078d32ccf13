import type { CloudModule } from "../driver";
import { blockConnection } from "./block";
import { providerVariables } from "./connection";
import { connectKubernetes } from "./driver";
import { HELM_RELEASE, helmRelease, RELEASE_VALUES } from "./helm";
import { MANIFEST } from "./manifest";
import { objectNameOf } from "./objects";
import { signIn } from "./sign-in";

export const KUBERNETES: CloudModule = {
  cloud: "kubernetes",
  typePrefix: ["kubernetes_", "helm_"],
  kinds: [helmRelease],
  parents: [
    {
      cloud: "kubernetes",
      type: HELM_RELEASE,
      global: true,
      identify: helmRelease.identify,
      parts: [],
      watched: RELEASE_VALUES,
    },
  ],
  accountRegion: () => ({}),
  identify(type, attributes) {
    const object = type === MANIFEST ? objectNameOf(type, attributes) : undefined;
    if (!object) return undefined;
    // Its version is only a way to read it.
    const [group] = object.apiVersion.split("/").slice(0, -1);
    return [group ? `${object.kind}.${group}` : object.kind, object.namespace, object.name].filter(Boolean).join("/");
  },
  isRecognized: true,
  readWithoutProvider: [HELM_RELEASE],
  whyUnlisted: "Suture does not list the objects of a cluster.",
  ambient: () => ({ cloud: "kubernetes", read: { method: "ambient" }, write: { method: "ambient" } }),
  localSettings: blockConnection,
  connect: connectKubernetes,
  provider: {
    names: ["hashicorp/kubernetes", "opentofu/kubernetes", "hashicorp/helm", "opentofu/helm"],
    harmless: [
      { path: ["ignore_annotations"], feeds: ["annotations"] },
      { path: ["ignore_labels"], feeds: ["labels"] },
      { path: ["helm_driver"], pattern: /^(secret|configmap)s?$/i },
      { path: ["burst_limit"] },
    ],
    userVariables: /^HELM_/,
    // The session's variables say all there is to say.
    configure: async () => ({ settings: {} }),
  },
  credentialVariables: /^(KUBE_|KUBECONFIG$|HELM_)/,
  terraformEnvironment: async (account, access) => (await providerVariables(await signIn(account, access))).env,
};
