import { z } from "zod";
import type { ExtractionCase } from "../datasets/dataset.ts";
import { mean, sum } from "../numbers.ts";
import { Aggregate, aggregateResults } from "../scoring/aggregate.ts";
import { scoresOf } from "../scoring/coverage.ts";
import { METRICS, valuesOf } from "../scoring/metrics.ts";
import { ExecutionStatus, type Result } from "../scoring/result.ts";
import { changeOf } from "./paired.ts";
import { type CasePair, pairCases } from "./sides.ts";

const LatestAttempt = z.object({
  actual_count: z.int().nullable(),
  score: z.int().nullable().describe("Actual minus expected."),
  status: ExecutionStatus,
  execution_id: z.int(),
});
type LatestAttempt = z.infer<typeof LatestAttempt>;

const AttemptMeans = z.object({
  avg_actual: z.number(),
  avg_abs_err: z.number(),
  avg_f1: z.number().nullable().describe("Null without item labels."),
  completed_attempts: z.int(),
});
type AttemptMeans = z.infer<typeof AttemptMeans>;

const ArticleComparison = z.object({
  url: z.string(),
  title: z.string(),
  expected_count: z.int(),
  improvement: z.number().nullable().describe("A's mean absolute error minus B's. Null unless both scored it."),
  change: z.enum(["improved", "regressed", "unchanged"]).nullable(),
  attempts_a: z.int(),
  attempts_b: z.int(),
  result_a: LatestAttempt.nullable(),
  result_b: LatestAttempt.nullable(),
  avg_a: AttemptMeans.nullable(),
  avg_b: AttemptMeans.nullable(),
});
type ArticleComparison = z.infer<typeof ArticleComparison>;

const VersionFigures = Aggregate.pick({ total_articles: true, completed: true }).extend({
  config_version: z.int(),
  raw_mae: z.number().nullable().describe("Over the articles that both versions scored."),
  perfect_matches: z.int().describe("Among the articles that both versions scored."),
  perfect_match_percentage: z.number().nullable(),
  mean_f1: z.number().nullable().describe("Of the items, over the articles that both versions scored."),
  own_raw_mae: z.number().nullable().describe("Over every article that this version scored, as in its aggregate."),
});
type VersionFigures = z.infer<typeof VersionFigures>;

export const VersionComparison = z.object({
  subagent: z.string(),
  version_a: z.int(),
  version_b: z.int(),
  aggregate_a: VersionFigures,
  aggregate_b: VersionFigures,
  compared_articles: z.int().describe("Those that both versions scored: improved + regressed + unchanged."),
  improved: z.int(),
  regressed: z.int(),
  unchanged: z.int(),
  net_change: z.number().describe("The sum of every improvement; positive when B is closer."),
  total_improvement_magnitude: z.number(),
  total_regression_magnitude: z.number().describe("Zero or less."),
  articles: z.array(ArticleComparison).describe("Largest change first, either way; those not compared come last."),
});
export type VersionComparison = z.infer<typeof VersionComparison>;

export interface VersionResults {
  version: number;
  results: readonly Result[];
}

type Article = Pick<ExtractionCase, "id" | "title" | "expected_count">;

function latestAttempt(replicates: readonly Result[]): LatestAttempt | null {
  const latest = replicates.toSorted((a, b) => a.execution_id - b.execution_id).at(-1);
  if (!latest) return null;
  const scores = scoresOf(latest);
  return {
    actual_count: scores && METRICS.actual_count(scores),
    score: scores && METRICS.delta(scores),
    status: latest.status,
    execution_id: latest.execution_id,
  };
}

function attemptMeans(replicates: readonly Result[]): AttemptMeans | null {
  const errors = valuesOf(replicates, METRICS.absolute_error);
  const [avg_actual, avg_abs_err] = [mean(valuesOf(replicates, METRICS.actual_count)), mean(errors)];
  if (avg_actual === null || avg_abs_err === null) return null;
  return { avg_actual, avg_abs_err, avg_f1: mean(valuesOf(replicates, METRICS.f1)), completed_attempts: errors.length };
}

function changeName(improvement: number): ArticleComparison["change"] {
  if (improvement === 0) return "unchanged";
  return improvement > 0 ? "improved" : "regressed";
}

function compareArticle({ id, title, expected_count }: Article, { baseline, candidate }: CasePair): ArticleComparison {
  const [avg_a, avg_b] = [attemptMeans(baseline), attemptMeans(candidate)];
  const improvement = avg_a && avg_b && changeOf([avg_b.avg_abs_err, avg_a.avg_abs_err]);
  return {
    url: id,
    title,
    expected_count,
    improvement,
    change: improvement === null ? null : changeName(improvement),
    attempts_a: baseline.length,
    attempts_b: candidate.length,
    result_a: latestAttempt(baseline),
    result_b: latestAttempt(candidate),
    avg_a,
    avg_b,
  };
}

function figuresOf({ version, results }: VersionResults, compared: ReadonlySet<string>): VersionFigures {
  const { total_articles, completed, raw_mae: own_raw_mae } = aggregateResults(results, 0);
  const common = results.filter((result) => compared.has(result.case_id));
  const { raw_mae, perfect_matches, perfect_match_percentage, mean_f1 } = aggregateResults(common, 0);
  const overCommon = { raw_mae, perfect_matches, perfect_match_percentage, mean_f1 };
  return { config_version: version, total_articles, completed, ...overCommon, own_raw_mae };
}

/** Compares counts alone. Results of articles that have left the dataset are ignored. */
export function compareVersions(
  dataset: { name: string; cases: readonly Article[] },
  a: VersionResults,
  b: VersionResults,
): VersionComparison {
  const current = new Map(dataset.cases.map((article) => [article.id, article]));
  const size = ({ improvement }: ArticleComparison): number => (improvement === null ? -1 : Math.abs(improvement));
  const articles = pairCases(a.results, b.results)
    .flatMap((pair) => {
      const article = current.get(pair.case_id);
      return article ? [compareArticle(article, pair)] : [];
    })
    .sort((first, second) => size(second) - size(first));
  const compared = new Set(articles.filter(({ change }) => change !== null).map(({ url }) => url));
  const figures = ({ version, results }: VersionResults): VersionFigures =>
    figuresOf({ version, results: results.filter((result) => current.has(result.case_id)) }, compared);
  const improvements = articles.flatMap(({ improvement }) => improvement ?? []);
  const [gains, losses] = [improvements.filter((value) => value > 0), improvements.filter((value) => value < 0)];
  return {
    subagent: dataset.name,
    version_a: a.version,
    version_b: b.version,
    aggregate_a: figures(a),
    aggregate_b: figures(b),
    compared_articles: compared.size,
    improved: gains.length,
    regressed: losses.length,
    unchanged: compared.size - gains.length - losses.length,
    net_change: sum(improvements),
    total_improvement_magnitude: sum(gains),
    total_regression_magnitude: sum(losses),
    articles,
  };
}
