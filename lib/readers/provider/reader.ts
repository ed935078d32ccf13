import { getOrAdd } from "../../base/maps";
import { UserError } from "../../base/user-error";
import { kindOf, moduleOf } from "../../clouds";
import { providerKey } from "../../stack/provider-uses";
import type { ProviderHosting } from "../../stack/types";
import { providerName } from "../../terraform/provider-source";
import type { StateInstance } from "../../terraform/state";
import { secretsOf } from "../../terraform/state-secrets";
import { type InstanceRead, type Reader, type ReadRequest, unread } from "../types";
import { DENIED } from "./denials";
import { fallBack, type Shortfall } from "./fall-back";
import { declaredOf, groupOf, openProvider } from "./open-provider";
import { readInstance } from "./read-instance";
import { declaredSecrets, shownMessage } from "./secrets";
import { hasNothingInCloud, isFoundByContent, isNeverRead, readFromState, readReturnsSecret } from "./special-types";

const SECRET_SKIPPED =
  "Reading it would fetch a secret, so it is skipped. To compare it, pass --read-secrets, or allow that in the stack's settings.";

const NEVER_READ = "Its provider reads nothing of it from the cloud, so a change there cannot be seen.";

type Answer = [StateInstance, InstanceRead] | Shortfall;

/** The stack's own providers read and plan every resource. Where they cannot, the sweep's result stands. */
export function providerReader(hosting: ProviderHosting): Reader {
  return {
    shows: ({ attributes }) => Object.keys(attributes),
    async read(request) {
      const reads = new Map<StateInstance, InstanceRead>();
      const groups = new Map<string, StateInstance[]>();
      for (const instance of request.instances) {
        const id = groupOf(instance);
        if (hasNothingInCloud(instance)) reads.set(instance, readFromState(instance, declaredOf(instance, request)));
        else if (isNeverRead(instance)) reads.set(instance, unread({ reason: NEVER_READ }));
        else if (readReturnsSecret(instance) && !hosting.readSecrets)
          reads.set(instance, unread({ reason: SECRET_SKIPPED }));
        else getOrAdd(groups, id, () => []).push(instance);
      }
      const answers = (
        await Promise.all([...groups.values()].map((group) => readGroup(hosting, group, request)))
      ).flat();
      const read = answers.filter((answer) => Array.isArray(answer));
      const shortfalls = answers.filter((answer) => "reason" in answer);
      const { reads: swept, diagnostics } = await fallBack(shortfalls, request);
      const mode = read.length === 0 && shortfalls.length > 0 ? "sweep" : "full";
      return { mode, reads: new Map([...reads, ...read, ...swept]), diagnostics };
    },
  };
}

async function readGroup(
  hosting: ProviderHosting,
  instances: StateInstance[],
  request: ReadRequest,
): Promise<Answer[]> {
  const { provider } = instances[0]!;
  let secrets: string[] | undefined;
  const shown = (message: string, instance: StateInstance): string => {
    const known = [...(secrets ??= secretsOf(request.state)), ...declaredSecrets(declaredOf(instance, request))];
    return shownMessage(message, known);
  };
  const open = await openProvider(hosting, instances, request);
  if ("reason" in open) {
    const reason = shown(open.reason, instances[0]!);
    const isExpected =
      open.isForbidden && instances.every(({ type }) => moduleOf(type)?.readWithoutProvider?.includes(type));
    const warning = isExpected ? undefined : `The provider ${providerKey(provider)} did not run. ${reason}`;
    // Where the sweep reads the type, its own result says whether the account could be reached.
    const isFailure = ({ type }: StateInstance): boolean => open.failed === true && !kindOf(type);
    return instances.map((instance) => ({ instance, reason, isFailure: isFailure(instance), warning }));
  }
  const name = providerName(provider.source);
  const answerFor = async (instance: StateInstance): Promise<Answer> => {
    const read = await readInstance(instance, open, request);
    if (!(read instanceof UserError)) {
      const mayBeEdited = read.reading.status === "absent" && isFoundByContent(instance);
      return mayBeEdited
        ? { instance, reason: "Its provider no longer finds it.", isFailure: false }
        : [instance, read];
    }
    const reason = shown(read.message, instance);
    if (!DENIED.test(read.message))
      return { instance, reason: `The provider ${name} could not check it. ${reason}`, isFailure: true };
    const warning = `The provider ${name} was denied access to ${instance.type}. Give the credentials the read policy for full scans.`;
    return { instance, reason: `Access was denied. ${reason}`, isFailure: false, warning };
  };
  // A resource with more attributes takes more calls, one after another, so it should not be the last to start.
  const sized = instances.map((instance) => ({ instance, size: Object.keys(instance.attributes).length }));
  sized.sort((left, right) => right.size - left.size);
  return Promise.all(sized.map(({ instance }) => answerFor(instance))).finally(() => open.provider.release());
}
