/** For an account that no state names, such as a cluster: whether it is the one that a state was applied to. */
import { isUserError } from "../base/user-error";
import type { CloudSession, ProviderUsage } from "../clouds";
import type { RegisteredAccount } from "./connect";
import type { Refusal } from "./connections";

/** Resolves to whether that is proven. A person's choice proves nothing, but outweighs a mere doubt. */
export async function checkRecognized(
  session: CloudSession,
  usages: ProviderUsage[],
  isChosen: boolean,
): Promise<boolean | Refusal> {
  const found = await session.recognize(usages);
  if (found.verdict === "same" || found.verdict === "unknown") return found.verdict === "same";
  if (found.verdict === "doubtful" && isChosen) return false;
  const { account } = await session.identity();
  const advice =
    found.verdict === "doubtful"
      ? "Add that cluster, or choose this one for the stack."
      : "Connect the right cluster. If this is it, apply the stack with a data source for the namespace kube-system.";
  return {
    reason: `The cluster ${account} does not look like the one that ${usages[0]!.key} was applied to: ${found.why}. ${advice}`,
    failed: true,
  };
}

/** The one that is recognized. Failing that, one that could not be asked, whose own error says the most. */
export async function recognizedAmong(
  accounts: RegisteredAccount[],
  usages: ProviderUsage[],
): Promise<RegisteredAccount | undefined> {
  const unasked: RegisteredAccount[] = [];
  const ask = async (account: RegisteredAccount): Promise<RegisteredAccount | undefined> => {
    try {
      return (await account.session().recognize(usages)).verdict === "same" ? account : undefined;
    } catch (error) {
      if (!isUserError(error)) throw error;
      unasked.push(account);
    }
  };
  // In order, so that the same one is taken each time. Those after it are not waited for.
  const answers = accounts.map(ask);
  for (const answer of answers) answer.catch(() => {});
  for (const answer of answers) if (await answer) return answer;
  return unasked.length === 1 ? unasked[0] : undefined;
}
