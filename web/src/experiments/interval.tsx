import type { ReactNode } from "react";
import type { Difference } from "../../../shared/verdicts/verdict.ts";
import { formatSigned } from "../format.ts";
import { formatChange, READING_TONES } from "./figures.tsx";

const REACHES = [0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 1];

/** The least round distance from zero that holds them all, so that the rows of one table share a scale. */
export function reachOf(differences: Difference[]): number {
  const ends = differences.flatMap(({ interval, delta }) =>
    interval ? [interval.low, interval.high, delta ?? 0] : [],
  );
  return REACHES.find((reach) => ends.every((end) => Math.abs(end) <= reach)) ?? 1;
}

interface IntervalProps {
  difference: Difference;
  /** Given for a small drawing with no axis, in a table. */
  reach?: number;
}

/** The change as a dot on its 95% interval, around a line at no change. */
export function Interval({ difference, reach: shared }: IntervalProps): ReactNode {
  const { interval, delta, reading } = difference;
  if (!interval || delta === null) return null;
  const reach = shared ?? reachOf([difference]);
  const percent = (size: number): string => `${(50 * size) / reach}%`;
  const at = (value: number): string => percent(reach + value);
  const { height, middle, thickness } = shared
    ? { height: 20, middle: 10, thickness: 6 }
    : { height: 70, middle: 34, thickness: 12 };
  const label = `${formatChange(delta)}, 95% interval ${formatChange(interval.low)} to ${formatChange(interval.high)}: ${reading}`;
  return (
    <div className="interval" data-tone={READING_TONES[reading]} title={label}>
      <svg height={height} role="img" aria-label={label}>
        {!shared && <Axis reach={reach} at={at} />}
        <line x1="0" x2="100%" y1={middle} y2={middle} />
        <rect
          x={at(interval.low)}
          width={percent(interval.high - interval.low)}
          y={middle - thickness / 2}
          height={thickness}
          rx={thickness / 2}
        />
        <line className="zero" x1="50%" x2="50%" y1={shared ? 0 : 16} y2={shared ? height : 52} />
        <circle cx={at(delta)} cy={middle} r={thickness / 2 + 2} />
      </svg>
    </div>
  );
}

function Axis({ reach, at }: { reach: number; at(value: number): string }): ReactNode {
  const anchors = { [-1]: "start", 1: "end" } as Record<number, "start" | "end">;
  return (
    <>
      <text x="0" y={11}>
        Worse
      </text>
      <text x="100%" y={11} textAnchor="end">
        Better
      </text>
      {[-1, -0.5, 0, 0.5, 1].map((share) => (
        <g key={share}>
          <line x1={at(share * reach)} x2={at(share * reach)} y1={16} y2={52} />
          <text x={at(share * reach)} y={66} textAnchor={anchors[share] ?? "middle"}>
            {formatSigned(share * reach)}
          </text>
        </g>
      ))}
    </>
  );
}
