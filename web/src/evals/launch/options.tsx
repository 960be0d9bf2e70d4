import type { InferRequestType } from "hono/client";
import type { ChangeEvent, ReactNode } from "react";
import type { api } from "../../api/client.ts";
import { Field } from "../../ui/controls.tsx";

export type LaunchRequest = InferRequestType<typeof api.runs.$post>["json"];

/** As typed. The server judges the values, so its rules are written once. */
export const USUAL_OPTIONS = {
  replicates: "1",
  pacing: "auto",
  throttle: "5",
  revision: "",
  experiment: "",
  maxCost: "",
  reuse: false,
};
type Options = typeof USUAL_OPTIONS;

export function toRequest(options: Options): LaunchRequest {
  return {
    replicates: Number(options.replicates),
    throttle_seconds: options.pacing === "throttle" ? Number(options.throttle || USUAL_OPTIONS.throttle) : undefined,
    batch: options.pacing === "batch",
    revision: options.revision.trim() || undefined,
    experiment: options.experiment.trim() || undefined,
    max_cost_usd: options.maxCost === "" ? undefined : Number(options.maxCost),
    reuse: options.reuse,
  };
}

interface OptionFieldsProps {
  options: Options;
  onChange(options: Options): void;
  /** For an HTTP target, whose changes only a revision tells apart. */
  hasRevision: boolean;
}

export function OptionFields({ options, onChange, hasRevision }: OptionFieldsProps): ReactNode {
  const bind = (name: Exclude<keyof Options, "reuse">) => ({
    value: options[name],
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      onChange({ ...options, [name]: event.target.value }),
  });
  return (
    <>
      <div className="field-pair">
        <Field label="Replicates">
          <input type="number" min={1} required {...bind("replicates")} />
        </Field>
        <Field label="Pacing">
          <select {...bind("pacing")}>
            <option value="auto">Auto</option>
            <option value="throttle">Throttle</option>
            <option value="batch">Batch, half price</option>
          </select>
        </Field>
      </div>
      {options.pacing === "throttle" && (
        <Field label="Concurrency Throttle, in seconds" hint="Calls start this far apart, plus 0.2 s.">
          <input type="number" min={0} max={60} step="any" required {...bind("throttle")} />
        </Field>
      )}
      {hasRevision && (
        <Field label="Revision" hint="Names your agent's code. Each revision gets its own column.">
          <input placeholder="A commit or a tag" {...bind("revision")} />
        </Field>
      )}
      <details>
        <summary className="muted small">More options</summary>
        <div className="stack">
          <div className="field-pair">
            <Field label="Experiment">
              <input {...bind("experiment")} />
            </Field>
            <Field label="Cost cap, in dollars">
              <input type="number" min={0} step="any" {...bind("maxCost")} />
            </Field>
          </div>
          <label className="choice">
            <input
              type="checkbox"
              checked={options.reuse}
              onChange={(event) => onChange({ ...options, reuse: event.target.checked })}
            />
            Reuse replies to identical requests
          </label>
        </div>
      </details>
    </>
  );
}
