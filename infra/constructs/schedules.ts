import { Aws, Duration, TimeZone } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { ContextAttribute, Schedule, ScheduleExpression, ScheduleTargetInput } from "aws-cdk-lib/aws-scheduler";
import { LambdaInvoke } from "aws-cdk-lib/aws-scheduler-targets";
import { Construct } from "constructs";
import type { Nightly } from "../environment.ts";
import { acceptFindings } from "./common.ts";
import { Handler, type HandlerContext } from "./handler.ts";

/** The sweep each minute, and the nightly run. */
export class Schedules extends Construct {
  readonly handler: Handler;
  readonly #role: Role;

  constructor(scope: Construct, id: string, context: HandlerContext) {
    super(scope, id);
    this.handler = new Handler(this, "Handler", {
      ...context,
      name: "scheduler",
      options: { memorySize: 256, timeout: Duration.minutes(1) },
    });
    const conditions = { StringEquals: { "aws:SourceAccount": Aws.ACCOUNT_ID } };
    this.#role = new Role(this, "Role", { assumedBy: new ServicePrincipal("scheduler.amazonaws.com", { conditions }) });
    acceptFindings(this.#role, { IAM5: "CDK's grant covers every version of the one function." });
    // The next minute's sweep is the retry.
    this.#schedule("Sweep", ScheduleExpression.rate(Duration.minutes(1)), { task: "sweep" }, 0);
    if (context.environment.nightly) this.#scheduleNightly(context.environment.nightly);
  }

  #scheduleNightly({ at, report_emails: _, ...settings }: Nightly): void {
    const [hour, minute] = at.split(":").map((part) => String(Number(part)));
    const schedule = ScheduleExpression.cron({ hour, minute, timeZone: TimeZone.of(settings.time_zone) });
    const input = { task: "nightly", scheduled_at: ContextAttribute.scheduledTime, ...settings };
    this.#schedule("Nightly", schedule, input, 10);
  }

  #schedule(id: string, schedule: ScheduleExpression, input: object, retryAttempts: number): void {
    const target = new LambdaInvoke(this.handler.function, {
      input: ScheduleTargetInput.fromObject(input),
      role: this.#role,
      retryAttempts,
      maxEventAge: Duration.hours(1),
    });
    new Schedule(this, id, { schedule, target });
  }
}
