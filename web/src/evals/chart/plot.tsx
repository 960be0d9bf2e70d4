import { AxisBottom, AxisLeft } from "@visx/axis";
import { scaleLinear, scalePoint } from "@visx/scale";
import { LinePath } from "@visx/shape";
import { type ReactNode, type RefCallback, useCallback, useState } from "react";
import { CompletenessNotes } from "../completeness.tsx";
import type { Metric } from "../metrics.ts";
import { ModelName } from "../model-name.tsx";
import type { VersionAggregate } from "../queries.ts";

const HEIGHT = 200;
const MARGIN = { top: 16, right: 12, bottom: 26, left: 44 };
const LABEL_WIDTH = 44;

/** Round when complete and a diamond when not, so that colour is not the only signal. */
export function Mark({ isComplete }: { isComplete: boolean }): ReactNode {
  return <i className="mark" data-tone={isComplete ? "good" : "warn"} />;
}

function useWidth(): [number, RefCallback<HTMLElement>] {
  const [width, setWidth] = useState(0);
  const observe = useCallback((element: HTMLElement) => {
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [width, observe];
}

interface NodeProps {
  version: VersionAggregate;
  metric: Metric;
  left: number;
  top: number;
  /** Which way the breakdown opens. */
  side: "left" | "right";
}

/** A button, so that the breakdown opens by keyboard and touch as well as by hover. */
function Node({ version, metric, left, top, side }: NodeProps): ReactNode {
  const { config_version, provider, model, completeness, completeness_notes, total_articles } = version;
  const value = metric.of(version);
  const score = value === null ? `no ${metric.label}` : `${metric.label} ${metric.format(value)}`;
  const label = [`v${config_version}`, score, ...(completeness === "green" ? ["complete"] : completeness_notes)];
  return (
    <div className="node" data-side={side} data-unscored={value === null} style={{ left, top }}>
      <button type="button" aria-label={label.join(", ")}>
        <Mark isComplete={completeness === "green"} />
      </button>
      <div className="breakdown" role="tooltip">
        <strong>
          v{config_version} · {score}
        </strong>
        <small className="muted">
          <ModelName provider={provider} model={model} version={config_version} />
        </small>
        {completeness === "green" && <small>Every case scored: {total_articles}</small>}
        <CompletenessNotes figures={version} />
      </div>
    </div>
  );
}

interface PlotProps {
  /** Oldest first. */
  versions: VersionAggregate[];
  baseline: number | null;
  metric: Metric;
}

export function Plot({ versions, baseline, metric }: PlotProps): ReactNode {
  const [width, observe] = useWidth();
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const highest = Math.max(baseline ?? 0, ...versions.map((version) => metric.of(version) ?? 0));
  const y = scaleLinear({ domain: [0, metric.most ?? (highest * 1.15 || 1)], range: [bottom, MARGIN.top] }).nice(4);
  const numbers = versions.map(({ config_version }) => config_version);
  const x = scalePoint({ domain: numbers, range: [left, right], padding: 0.5 });
  const xOf = (version: VersionAggregate): number => x(version.config_version) ?? 0;
  // A version with no score sits above the plot, where it cannot be read as a value.
  const yOf = (version: VersionAggregate): number => {
    const value = metric.of(version);
    return value === null ? 0 : y(value);
  };
  const labelEvery = Math.ceil(LABEL_WIDTH / x.step());
  return (
    <div className="plot" ref={observe} style={{ height: HEIGHT }}>
      {width > 0 && (
        <>
          <svg width={width} height={HEIGHT} aria-hidden="true">
            {y.ticks(4).map((tick) => (
              <line key={tick} className="plot-grid" x1={left} x2={right} y1={y(tick)} y2={y(tick)} />
            ))}
            <AxisLeft
              scale={y}
              left={left}
              numTicks={4}
              tickFormat={(tick) => metric.format(Number(tick))}
              hideAxisLine
              hideTicks
            />
            <AxisBottom
              scale={x}
              top={bottom}
              tickValues={numbers.filter((_, index) => (numbers.length - 1 - index) % labelEvery === 0)}
              tickFormat={(version) => `v${version}`}
              hideAxisLine
              hideTicks
            />
            {baseline !== null && (
              <line className="plot-baseline" x1={left} x2={right} y1={y(baseline)} y2={y(baseline)} />
            )}
            <LinePath
              className="plot-line"
              data={versions}
              x={xOf}
              y={yOf}
              defined={(each) => metric.of(each) !== null}
            />
          </svg>
          {versions.map((version) => (
            <Node
              key={version.config_version}
              version={version}
              metric={metric}
              left={xOf(version)}
              top={yOf(version)}
              side={xOf(version) > width / 2 ? "left" : "right"}
            />
          ))}
        </>
      )}
    </div>
  );
}
