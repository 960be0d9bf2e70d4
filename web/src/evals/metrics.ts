import type { DatasetEntry } from "../api/queries.ts";
import { formatPercent, formatScore } from "../format.ts";
import { useUrlChoice } from "../navigation.ts";
import type { Figures } from "./queries.ts";

export interface Metric {
  label: string;
  meaning: string;
  /** The top of the chart's axis, for a figure that has one. */
  most?: number;
  of(figures: Figures): number | null;
  format(value: number | null): string;
}

export const METRICS = {
  mae: {
    label: "MAE",
    meaning: "Mean absolute count error; lower is better",
    of: (figures) => figures.raw_mae,
    format: formatScore,
  },
  f1: {
    label: "F1",
    meaning: "Of the items against their labels; higher is better",
    most: 1,
    of: (figures) => figures.mean_f1,
    format: formatScore,
  },
  checklist: {
    label: "Checklist",
    meaning: "Share of checks passed; higher is better",
    most: 1,
    of: (figures) => figures.mean_checklist,
    format: formatPercent,
  },
  quality: {
    label: "Quality",
    meaning: "The judge's score of each answer; higher is better",
    most: 1,
    of: (figures) => figures.mean_answer_quality,
    format: formatScore,
  },
} satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;

export const METRICS_OF: Record<DatasetEntry["kind"], readonly [MetricName, MetricName]> = {
  extraction: ["mae", "f1"],
  assistant: ["checklist", "quality"],
};

/** `name`, and beside it the dataset's other metric where it has one: neither vouches for the other. */
export function listShownMetrics(name: MetricName, figures: Figures): Metric[] {
  const other =
    Object.values(METRICS_OF)
      .find((pair) => pair.includes(name))
      ?.find((each) => each !== name) ?? name;
  const present = [name, other].map((each): Metric => METRICS[each]).filter((metric) => metric.of(figures) !== null);
  return present.length > 0 ? present : [METRICS[name]];
}

/** The table and the chart show the same one. */
export function useMetric({ kind }: DatasetEntry): [MetricName, (name: MetricName) => void] {
  return useUrlChoice("metric", METRICS_OF[kind]);
}
