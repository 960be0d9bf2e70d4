import { Cron } from "croner";
import { BadInputError } from "../../shared/errors.ts";
import { type Nightly, readEnvironments } from "../environment.ts";
import type { LocalStack } from "./stack.ts";

export function readNightly(configDir: string, environment: string): Nightly {
  const nightly = readEnvironments(configDir, environment).get(environment)?.nightly;
  if (nightly) return nightly;
  throw new BadInputError(`${configDir}/environments/${environment}.yaml has no nightly schedule; add one`);
}

/** What EventBridge Scheduler does on AWS, for as long as this process runs. */
export function scheduleNightly(
  { fire }: Pick<LocalStack, "fire">,
  { at, report_emails: _, ...settings }: Nightly,
): Cron {
  const [hour, minute] = at.split(":").map(Number);
  return new Cron(`${minute} ${hour} * * *`, { timezone: settings.time_zone }, () =>
    fire({ task: "nightly", scheduled_at: new Date().toISOString(), ...settings }),
  );
}
