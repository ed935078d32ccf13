import type { Account, Cloud } from "./account";
import type { BlockAccount } from "./driver";
import { cloudModule } from "./registry";

/**
 * The caller's own access, for the command line: it reads and writes with the vendor's usual variables. `places`
 * are those that the state and the provider blocks name. Throws a `UserError` naming a variable that is needed.
 */
export function ambientAccount(cloud: Cloud, places: BlockAccount[] = []): Account {
  return places[0]?.ambient?.(places) ?? { config: cloudModule(cloud).ambient(places) };
}
