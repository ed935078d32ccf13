import type { Repository } from "../repository";
import type { Project } from "./project";

const BRANCH = "note-on-call";
const FILE = "envs/production/outputs.tf";
const TEXT = 'output "on_call" {\n  value = "payments@example.com"\n}\n';

/** A harmless change to production, whose apply would still undo what was done there by hand. */
export async function openExampleRequest(project: Project, repository: Repository): Promise<void> {
  const title = "Say who is on call";
  await repository.git("checkout", "-q", "-b", BRANCH);
  await repository.commit(title, { [FILE]: TEXT }, { author: "Payments team <payments@example.com>" });
  await repository.git("checkout", "-q", "main");
  await project.open({ title, branch: BRANCH, author: "payments-team" });
}
