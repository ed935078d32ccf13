import type { ReactNode } from "react";

const ROLES = [
  ["roles/viewer", "reads most types, and some data too: logs, Firestore and Spanner"],
  ["roles/iam.securityReviewer", "reads IAM policies"],
  ["roles/storage.bucketViewer", "reads buckets’ settings, and no objects"],
  ["roles/cloudasset.viewer", "finds unmanaged resources, with the Cloud Asset API enabled"],
  ["roles/serviceusage.serviceUsageConsumer", "is needed for any call to that API"],
  ["roles/logging.viewer", "shows who made a change. The first role includes it"],
];

export function GoogleRoles(): ReactNode {
  return (
    <details>
      <summary className="text-xs text-accent">The roles for full scans</summary>
      <ul className="mt-2 space-y-1 text-xs text-muted">
        {ROLES.map(([role, purpose]) => (
          <li key={role}>
            <code>{role}</code> {purpose}.
          </li>
        ))}
      </ul>
    </details>
  );
}
