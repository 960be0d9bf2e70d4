import type { ConfigContent } from "../config/agent.ts";
import type { Case, Dataset } from "../datasets/dataset.ts";
import type { Exchange, WireRequest } from "../models/exchange.ts";
import type { Section } from "../models/model.ts";
import type { ModelSettings } from "../models/settings.ts";
import type { Endpoint } from "../providers/endpoint.ts";
import type { Environment } from "../providers/environment.ts";
import type { Failure } from "../scoring/failure.ts";
import type { Spend } from "../scoring/result.ts";
import type { Scores } from "../scoring/scores.ts";

type CaseOf<Of extends Dataset> = Of["cases"][number];

/** A case, with its text. */
export interface Subject<Of extends Case = Case> {
  case: Of;
  text: string;
}

export interface PreparedCall {
  request: WireRequest;
  sections: Section[];
  inputTokens: number;
  maxOutputTokens: number;
  /** What else decides the reply, beyond the request's own bytes. `--reuse` must match it too. */
  reuseScope?: string;
}

type StepOutcome = ({ output: unknown; warnings?: string[] } | { failure: Failure } | { skipped: string }) & {
  /** What an HTTP target says that it spent. */
  spend?: Pick<Spend, "usage" | "list_cost_usd">;
};

/** One call of an execution. `output` is what the step before gave, and null for the first. */
export interface Step<Of extends Case = Case> {
  endpoint: Endpoint;
  prepare(subject: Subject<Of>, output: unknown): PreparedCall;
  /** Gets replies and model failures. Infrastructure failures are retried or recorded without it. */
  read(exchange: Exchange, output: unknown): StepOutcome;
}

export interface Steps<Of extends Case = Case> {
  target: Step<Of>;
  judge?: Step<Of>;
}

export interface StepContext {
  config: ConfigContent;
  models: ModelSettings;
  env: Environment;
}

/** All that differs between kinds of dataset: case -> target -> output -> scorer -> scores. */
export interface Pipeline<Of extends Dataset = Dataset> {
  /** Throws BadInputError when an endpoint cannot be called, such as for a missing key. */
  steps(dataset: Of, context: StepContext): Steps<CaseOf<Of>>;
  /** Makes no call, so that stored output can be scored again. */
  score(dataset: Of, subject: Subject<CaseOf<Of>>, output: unknown, spend: Spend | null): Scores;
  /** When this changes, stored output no longer speaks for the case. */
  input(dataset: Of, entry: CaseOf<Of>): object;
  /** When this changes, stored output is scored again. It includes a number to raise when the scorer's code changes. */
  labels(dataset: Of, entry: CaseOf<Of>): object;
}

export function listEndpoints({ target, judge }: Steps): Endpoint[] {
  return judge ? [target.endpoint, judge.endpoint] : [target.endpoint];
}
