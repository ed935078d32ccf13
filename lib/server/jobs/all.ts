import { indexJob } from "../events/name-index";
import { actorJob } from "../findings/actor-job";
import { deliveryJob } from "../notifications/job";
import { refreshingAudit } from "../pipeline/audit-stack";
import { generatePipelineTask } from "../pipeline/generate-task";
import { pipelineRunner } from "../pipeline/runner";
import { forgePollJob } from "../reviews/poll-job";
import { requestReviewJob } from "../reviews/review-job";
import { inventoryRunner } from "../scans/inventory-runner";
import { scanJob } from "../scans/job";
import { pushedRunner } from "../scans/pushed-report";
import { terraformRunner } from "../scans/terraform-runner";
import { housekeepingJob } from "../schedule/housekeeping";
import { scheduleJob } from "../schedule/job";
import { discoveryTask } from "../stacks/discovery";
import { providersTask } from "../stacks/providers";
import { planningJob, surgeryJob } from "../surgeries/jobs";
import { newsJob } from "../surgeries/news-job";
import { reviewJob } from "../surgeries/review-job";
import type { Job } from "./job";
import { taskJob } from "./tasks";

export const JOBS: Job[] = [
  scheduleJob,
  scanJob({
    terraform: refreshingAudit(terraformRunner),
    pipeline: pipelineRunner,
    inventory: inventoryRunner,
    pushed: pushedRunner,
  }),
  taskJob([discoveryTask, providersTask, generatePipelineTask]),
  actorJob,
  indexJob,
  planningJob,
  surgeryJob,
  reviewJob,
  newsJob,
  forgePollJob,
  requestReviewJob,
  deliveryJob,
  housekeepingJob,
];
