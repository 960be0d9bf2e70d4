import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { datasetsQuery } from "../../api/queries.ts";
import { versionsQuery } from "../../config/queries.ts";
import { useUrlState } from "../../navigation.ts";
import { LoadFailure } from "../../ui/states.tsx";
import { experimentsQuery, runListQuery } from "../queries.ts";

const LATEST = 20;
/** No reference can be this, since references are trimmed. */
const OTHER = " ";

type Groups = Record<string, { value: string; label: string }[] | undefined>;

function SidePicker({ name, label, groups }: { name: "a" | "b"; label: string; groups: Groups }): ReactNode {
  const { params, update } = useUrlState();
  const [isTyping, setIsTyping] = useState(false);
  const value = params.get(name) ?? "";
  const choose = (chosen: string): void => {
    setIsTyping(chosen === OTHER);
    if (chosen !== OTHER && chosen !== value) update({ [name]: chosen, page: null });
  };
  if (isTyping) {
    return (
      <input
        aria-label={label}
        placeholder="run:12, v12 or an experiment"
        ref={(input) => input?.focus()}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        onBlur={(event) => choose(event.target.value.trim() || value)}
      />
    );
  }
  const isListed =
    value === "baseline" || Object.values(groups).some((group) => group?.some((each) => each.value === value));
  return (
    <select aria-label={label} value={value} onChange={(event) => choose(event.target.value)}>
      {!isListed && <option value={value}>{value || `Choose the ${label.toLowerCase()}`}</option>}
      <option value="baseline">The baseline</option>
      {Object.entries(groups).map(([group, options]) => (
        <optgroup key={group} label={group}>
          {options?.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </optgroup>
      ))}
      <option value={OTHER}>An older one…</option>
    </select>
  );
}

export function SidePickers(): ReactNode {
  const { params, update } = useUrlState();
  const dataset = params.get("dataset") ?? undefined;
  const lists = {
    datasets: useQuery(datasetsQuery),
    experiments: useQuery(experimentsQuery({ limit: LATEST })),
    versions: useQuery(versionsQuery(undefined)),
    runs: useQuery(runListQuery({ dataset, limit: LATEST })),
  };
  const groups: Groups = {
    Experiments: lists.experiments.data?.experiments.map(({ name }) => ({ value: `experiment:${name}`, label: name })),
    Versions: lists.versions.data?.versions.map(({ version, models, revision, active }) => ({
      value: `v${version}`,
      label: `v${version}${active ? " (active)" : ""} · ${revision ?? models.join(", ")}`,
    })),
    Runs: lists.runs.data?.runs.map((run) => ({
      value: `run:${run.id}`,
      label: `Run ${run.id} · ${run.dataset} · ${run.label}`,
    })),
  };
  const failed = Object.entries(lists).find(([, query]) => query.error);
  return (
    <div className="row side-pickers">
      <SidePicker name="b" label="Candidate" groups={groups} />
      against
      <SidePicker name="a" label="Baseline" groups={groups} />
      on
      <select
        aria-label="Dataset"
        value={dataset ?? ""}
        onChange={(event) => update({ dataset: event.target.value, page: null })}
      >
        <option value="">Every shared dataset</option>
        {lists.datasets.data?.datasets.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <button
        type="button"
        className="quiet"
        onClick={() => update({ a: params.get("b"), b: params.get("a"), page: null })}
      >
        Swap sides
      </button>
      {failed && <LoadFailure query={failed[1]} what={`the ${failed[0]}`} />}
    </div>
  );
}
