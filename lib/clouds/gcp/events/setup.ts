import type { ConfigOf } from "../../account";
import {
  EVENTS_NAME,
  HIDDEN_SECONDS,
  joinBlocks,
  MOST_DELIVERIES,
  quoted,
  quotedList,
  requiredProvider,
} from "../../event-setup";
import type { SetupFile, SetupRequest } from "../../events";
import { CHANGE_LOGS, KUBERNETES } from "./message";

const header = (project: string): string => `${requiredProvider("google", ">= 6.0")}

provider "google" {
  project = ${quoted(project)}
}`;

const subscription = (reader: string | undefined): string => `variable "reader" {
  description = "The address of the service account that Suture reads this project with."
  ${reader ? `default     = ${quoted(reader)}` : "type        = string"}
}

resource "google_pubsub_topic" "events" {
  name = "${EVENTS_NAME}"
}

resource "google_pubsub_subscription" "events" {
  name                 = "${EVENTS_NAME}"
  topic                = google_pubsub_topic.events.id
  ack_deadline_seconds = ${HIDDEN_SECONDS}
  expiration_policy {
    ttl = ""
  }
  dead_letter_policy {
    dead_letter_topic     = google_pubsub_topic.unread.id
    max_delivery_attempts = ${MOST_DELIVERIES}
  }
}

resource "google_pubsub_subscription_iam_member" "reader" {
  subscription = google_pubsub_subscription.events.name
  role         = "roles/pubsub.subscriber"
  member       = "serviceAccount:\${var.reader}"
}

output "subscription" {
  value = google_pubsub_subscription.events.id
}

# Pub/Sub moves the messages that Suture could not read to here.
resource "google_pubsub_topic" "unread" {
  name = "${EVENTS_NAME}-unread"
}

resource "google_pubsub_subscription" "unread" {
  name  = "${EVENTS_NAME}-unread"
  topic = google_pubsub_topic.unread.id
  expiration_policy {
    ttl = ""
  }
}

data "google_project" "this" {}

locals {
  pubsub_agent = "serviceAccount:service-\${data.google_project.this.number}@gcp-sa-pubsub.iam.gserviceaccount.com"
}

resource "google_pubsub_topic_iam_member" "unread" {
  topic  = google_pubsub_topic.unread.id
  role   = "roles/pubsub.publisher"
  member = local.pubsub_agent
}

resource "google_pubsub_subscription_iam_member" "unread" {
  subscription = google_pubsub_subscription.events.name
  role         = "roles/pubsub.subscriber"
  member       = local.pubsub_agent
}`;

const sink = (name: string, topic: string, forEach = ""): string =>
  `resource "google_logging_project_sink" "${name}" {${forEach && `\n  for_each               = ${forEach}\n  project                = each.key`}
  name                   = "${EVENTS_NAME}"
  destination            = "pubsub.googleapis.com/\${${topic}}"
  unique_writer_identity = true
  filter                 = <<-FILTER
    (${CHANGE_LOGS.map((log) => `log_id("cloudaudit.googleapis.com/${log}")`).join(" OR ")})
    AND protoPayload.serviceName != "${KUBERNETES}"
  FILTER
}

resource "google_pubsub_topic_iam_member" "${name}" {${forEach && `\n  for_each = ${forEach}\n`}
  topic  = ${topic}
  role   = "roles/pubsub.publisher"
  member = google_logging_project_sink.${name}${forEach && "[each.key]"}.writer_identity
}`;

const OTHER_PROJECTS = `variable "other_projects" {
  description = "The ids of other projects whose changes go to this subscription too."
  type        = set(string)
  default     = []
}`;

const stateBuckets = (buckets: string[], topic: string): string => `variable "state_buckets" {
  type    = set(string)
  default = ${quotedList(buckets)}
}

variable "bucket_project" {
  description = "The project that has the buckets, if it is another."
  default     = null
}

data "google_storage_project_service_account" "states" {
  project = var.bucket_project
}

resource "google_pubsub_topic_iam_member" "states" {
  topic  = ${topic}
  role   = "roles/pubsub.publisher"
  member = data.google_storage_project_service_account.states.member
}

resource "google_storage_notification" "states" {
  for_each       = var.state_buckets
  bucket         = each.key
  topic          = ${topic}
  event_types    = ["OBJECT_FINALIZE"]
  payload_format = "NONE"
  depends_on     = [google_pubsub_topic_iam_member.states]
}`;

export function googleSetup({ config, backends }: SetupRequest): SetupFile[] {
  const { project, read } = config as ConfigOf<"gcp">;
  const topic = "google_pubsub_topic.events.id";
  const buckets = backends.flatMap(({ type, bucket }) => (type === "gcs" && bucket ? [bucket] : []));
  const states: SetupFile = {
    name: "state-buckets",
    title: "State buckets",
    description: "Starts a scan after each apply. Apply it after the first.",
    terraform: joinBlocks(header(project), stateBuckets(buckets, quoted(`projects/${project}/topics/${EVENTS_NAME}`))),
  };
  return [
    {
      name: "audit-logs",
      title: "Audit logs",
      description: "A subscription to this project’s changes, and to those of any other projects that you list.",
      terraform: joinBlocks(
        header(project),
        subscription(read.method === "impersonate" ? read.serviceAccount : undefined),
        sink("calls", topic),
        OTHER_PROJECTS,
        sink("others", topic, "var.other_projects"),
      ),
    },
    ...(buckets.length > 0 ? [states] : []),
  ];
}
