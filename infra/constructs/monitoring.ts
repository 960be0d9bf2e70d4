import { Aws, Duration } from "aws-cdk-lib";
import {
  Alarm,
  AlarmWidget,
  ComparisonOperator,
  Dashboard,
  GraphWidget,
  type Metric,
  TreatMissingData,
} from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { Topic } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";
import { emailTopic } from "./common.ts";
import type { Gateway } from "./gateway.ts";
import type { HandlerContext } from "./handler.ts";
import type { Schedules } from "./schedules.ts";
import type { Worker } from "./worker.ts";

interface MonitoringProps extends HandlerContext {
  gateway: Gateway;
  worker: Worker;
  schedules: Schedules;
}

interface Rule {
  meaning: string;
  /** Over five minutes. */
  metric: Metric;
  threshold: number;
  periods?: number;
  /** Alarms below the threshold, and on no data. */
  expectsActivity?: boolean;
}

/** Alarms on metrics that AWS already publishes, each with a section in docs/operations.md. */
export class Monitoring extends Construct {
  readonly topic: Topic;

  constructor(scope: Construct, id: string, props: MonitoringProps) {
    super(scope, id);
    this.topic = emailTopic(this, "Alarms", props.environment.alarm_emails);
    // The topic's TLS policy replaces the default one, which is what let CloudWatch publish.
    const conditions = { StringEquals: { "aws:SourceAccount": Aws.ACCOUNT_ID } };
    this.topic.grantPublish(new ServicePrincipal("cloudwatch.amazonaws.com", { conditions }));

    const alarms = Object.entries(rulesFor(props)).map(([name, rule]) => this.#addAlarm(name, rule));
    if (props.environment.dashboard) this.#addDashboard(alarms, props);
  }

  #addAlarm(name: string, { meaning, metric, threshold, periods = 1, expectsActivity }: Rule): Alarm {
    const alarm = new Alarm(this, name, {
      alarmName: `${Aws.STACK_NAME}-${name}`,
      alarmDescription: `${meaning} See "${name}" in docs/operations.md.`,
      metric,
      threshold,
      evaluationPeriods: periods,
      comparisonOperator: expectsActivity
        ? ComparisonOperator.LESS_THAN_THRESHOLD
        : ComparisonOperator.GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
      treatMissingData: expectsActivity ? TreatMissingData.BREACHING : TreatMissingData.NOT_BREACHING,
    });
    alarm.addAlarmAction(new SnsAction(this.topic));
    return alarm;
  }

  #addDashboard(alarms: Alarm[], { data: { queue }, gateway, worker }: MonitoringProps): void {
    const graphs: Record<string, Metric[]> = {
      Backlog: [queue.metricApproximateNumberOfMessagesVisible(), queue.metricApproximateNumberOfMessagesDelayed()],
      Workers: [worker.handler.function.metric("ConcurrentExecutions", { statistic: "Maximum" })],
      "API requests": [gateway.httpApi.metricCount()],
      "API latency": [gateway.httpApi.metricLatency({ statistic: "p95" })],
    };
    const widgets = [
      Object.entries(graphs).map(([title, left]) => new GraphWidget({ title, left })),
      alarms.map((alarm) => new AlarmWidget({ title: alarm.node.id, alarm })),
    ];
    new Dashboard(this, "Dashboard", { widgets, defaultInterval: Duration.days(1) });
  }
}

function rulesFor({ data, gateway, worker, schedules }: MonitoringProps): Record<string, Rule> {
  const workers = worker.handler.function;
  const scheduler = schedules.handler.function;
  const sum = { statistic: "Sum" };
  return {
    ApiErrors: { meaning: "Requests are failing.", metric: gateway.httpApi.metricServerError(sum), threshold: 5 },
    // The worker drains this queue at once, so its depth would never show them.
    DeadLetters: {
      meaning: "A message failed every delivery.",
      metric: data.deadLetterQueue.metricNumberOfMessagesReceived(),
      threshold: 1,
    },
    QueueStalled: {
      meaning: "A message has waited an hour.",
      metric: data.queue.metricApproximateAgeOfOldestMessage(),
      threshold: 3600,
    },
    WorkerErrors: { meaning: "A worker crashed or timed out.", metric: workers.metricErrors(), threshold: 1 },
    WorkerThrottled: {
      meaning: "The account is out of Lambda concurrency.",
      metric: workers.metricThrottles(),
      threshold: 1,
      periods: 2,
    },
    RecursionDropped: {
      meaning: "Lambda took a chain of messages for a loop.",
      metric: workers.metric("RecursiveInvocationsDropped", sum),
      threshold: 1,
    },
    TableThrottled: {
      meaning: "DynamoDB is refusing writes.",
      metric: data.table.metric("WriteThrottleEvents", sum),
      threshold: 100,
      periods: 2,
    },
    // Lambda tries a failing invocation three times, so this is one that never succeeded.
    SchedulerErrors: { meaning: "A sweep or nightly launch failed.", metric: scheduler.metricErrors(), threshold: 3 },
    SchedulerSilent: {
      meaning: "The sweep has stopped running.",
      metric: scheduler.metricInvocations(),
      threshold: 1,
      periods: 3,
      expectsActivity: true,
    },
  };
}
