import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useUrlState } from "../navigation.ts";
import { ConfigChanges } from "../ui/config-changes.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { useDebounced } from "../ui/use-debounced.ts";
import { type Drift, diffQuery } from "./queries.ts";

export function Changes({ version, drift }: { version: number; drift: Drift }): ReactNode {
  const active = drift.active_version;
  const { params, update } = useUrlState();
  const usual = String([active, drift.source_version].find((each) => each !== version) ?? Math.max(1, version - 1));
  const typed = params.get("from") ?? "";
  const from = useDebounced(typed || usual);
  const query = useQuery(diffQuery(from, version));
  const picker = (
    <label className="choice muted">
      From version
      <input
        className="version-number"
        type="number"
        min={1}
        placeholder={usual}
        value={typed}
        onChange={(event) => update({ from: event.target.value }, { replace: true })}
      />
    </label>
  );
  return (
    <Panel
      title={`From v${from}${from === String(active) ? ", the active one," : ""} to v${version}`}
      actions={picker}
      flush
    >
      <Loaded query={query} what="the changes">
        {({ changes }) =>
          changes.length > 0 ? (
            <ConfigChanges changes={changes} />
          ) : (
            <Empty title="Nothing differs">Give another version's number, or edit an agent to make one.</Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
