import type { ReactNode } from "react";
import type { DatasetEntry } from "../api/queries.ts";
import { Segmented } from "../ui/controls.tsx";
import { METRICS, METRICS_OF, useMetric } from "./metrics.ts";

export function MetricSwitch({ dataset }: { dataset: DatasetEntry }): ReactNode {
  const [metric, setMetric] = useMetric(dataset);
  const options = METRICS_OF[dataset.kind].map((value) => ({ value, label: METRICS[value].label }));
  return <Segmented label="Metric" value={metric} options={options} onChange={setMetric} />;
}
