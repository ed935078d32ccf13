import type { Severity } from "../report/severity";

interface RuleText {
  title: string;
  severity: Severity;
  risk: string;
  fix: string;
}

export const RULES = {
  "unpinned-runtime": {
    title: "The Terraform version can change",
    severity: "medium",
    risk: "A new release can plan the same code differently, and can write a state that older versions refuse.",
    fix: "Give required_version an upper bound, and install one exact version in CI.",
  },
  "version-skew": {
    title: "Terraform versions disagree",
    severity: "high",
    risk: "A saved plan only applies with the version that made it, and a plan from another version is not what runs.",
    fix: "Keep one exact version in a version file, use it in every job, and let required_version admit it.",
  },
  "unpinned-provider": {
    title: "A provider has no upper bound",
    severity: "medium",
    risk: "The next upgrade can take a major release that replaces resources or changes their defaults.",
    fix: 'Set a bounded version in required_providers, such as "~> 6.0".',
  },
  "unpinned-module": {
    title: "A remote module can change",
    severity: "medium",
    risk: "The lock file does not cover modules, so each init can fetch code that nobody here has reviewed.",
    fix: "Set version on a registry module, or point ?ref= at a release tag or a commit.",
  },
  "lockfile-missing": {
    title: "No lock file is committed",
    severity: "medium",
    risk: "Each run chooses providers anew and checks no hashes, so plan and apply can use different ones.",
    fix: "Run terraform providers lock for every platform you use, and commit .terraform.lock.hcl.",
  },
  "lockfile-stale": {
    title: "The lock file is not what runs",
    severity: "medium",
    risk: "CI runs providers other than those that were reviewed, or init fails.",
    fix: "Update the lock file in a reviewed commit, and run init with -lockfile=readonly and without -upgrade in CI.",
  },
  "lockfile-hash-changed": {
    title: "A provider's hash changed under the same version",
    severity: "critical",
    risk: "A release never changes. A replaced hash admits a different binary, which runs with your credentials.",
    fix: "Restore the lock file from the base, and run terraform providers lock against the provider's own registry.",
  },
  "apply-without-plan": {
    title: "Apply does not use a reviewed plan",
    severity: "high",
    risk: "What is applied is decided after the review, so it includes whatever has changed since.",
    fix: "Save the plan with -out in an earlier job, pass it on as an artifact, and apply that file after the approval.",
  },
  "plan-unreachable": {
    title: "The plan never reaches apply",
    severity: "high",
    risk: "The apply fails, so merged code is not delivered and people apply it by hand.",
    fix: "Make the plan in the same run, in a job that apply needs, and use the same artifact name and path on both sides.",
  },
  "broken-needs": {
    title: "A job needs one that is not there",
    severity: "high",
    risk: "The job is skipped or the pipeline is rejected, so merged code is not delivered.",
    fix: "Correct the name, or give both jobs conditions under which they run together.",
  },
  "auth-mismatch": {
    title: "Plan and apply sign in differently",
    severity: "high",
    risk: "The plan describes one account, or one identity's view of it, and is applied with another.",
    fix: "Sign in to one account by one method in both jobs. A read role for plan and a write role for apply are fine.",
  },
  "policy-skipped": {
    title: "Apply can run without a policy check",
    severity: "medium",
    risk: "A change that your policy forbids is applied all the same.",
    fix: "Check the plan (with conftest, for one) on every path to apply, and let a failure stop the run.",
  },
  "no-approval": {
    title: "Apply waits for nobody",
    severity: "high",
    risk: "Every run changes infrastructure before anyone has seen its plan.",
    fix: "On GitHub, give the job an environment with required reviewers. On GitLab, use when: manual and a protected environment.",
  },
  "no-concurrency": {
    title: "Two applies can overlap",
    severity: "medium",
    risk: "One run fails on the state lock, or an older commit is applied last and undoes a newer one.",
    fix: "Give every job that applies this root the same fixed concurrency group (GitHub) or resource_group (GitLab).",
  },
  "unprotected-branch": {
    title: "No review is required",
    severity: "high",
    risk: "One person, or one stolen token, can change infrastructure alone.",
    fix: "Require an approving review on the branch, and reviewers on the environment, in the repository's settings.",
  },
} satisfies Record<string, RuleText>;

export type RuleName = keyof typeof RULES;

export const VERSION_SOURCES = {
  local: "Local binary",
  "version-file": "Version file",
  required: "required_version",
  ci: "CI job",
  state: "Last wrote the state",
};
