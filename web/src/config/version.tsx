import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { formatTime } from "../format.ts";
import { hrefOf, useUrlState } from "../navigation.ts";
import { Badge } from "../ui/badge.tsx";
import { Tabs } from "../ui/links.tsx";
import { Loaded } from "../ui/states.tsx";
import { Activate } from "./activate.tsx";
import { AgentPanel } from "./agent.tsx";
import { Changes } from "./changes.tsx";
import { type Drift, type Version, versionQuery } from "./queries.ts";
import { Trial } from "./trial.tsx";

export function VersionBadges({ version }: { version: Pick<Version, "active" | "from_config"> }): ReactNode {
  return (
    <>
      {version.active && <Badge tone="good">active</Badge>}
      {version.from_config && <Badge title="What the config folder defines">config/</Badge>}
    </>
  );
}

export function VersionView({ id, tab, drift }: { id: string; tab: string; drift: Drift }): ReactNode {
  const active = drift.active_version;
  const query = useQuery(versionQuery(id));
  const { params } = useUrlState();
  const at = (path: string): string =>
    hrefOf(`/config/${id}${path}`, { before: params.get("before"), agent: params.get("agent") });
  return (
    <Loaded query={query} what={`version ${id}`}>
      {(version) => (
        <>
          <div className="heading version-heading">
            <h2>Version {version.version}</h2>
            <VersionBadges version={version} />
            <span className="muted">
              Saved {formatTime(version.created_at)} · <code>{version.hash.slice(0, 8)}</code>
            </span>
            <div className="row actions">
              {!version.active && !version.http_target && <Activate version={version.version} active={active} />}
            </div>
          </div>
          <Tabs
            label="Version"
            current={tab}
            hrefOf={at}
            tabs={[
              { name: "Agents", path: "", view: <AgentPanel version={version} /> },
              { name: "Changes", path: "/changes", view: <Changes version={version.version} drift={drift} /> },
              { name: "Run and compare", path: "/run", view: <Trial version={version} active={active} /> },
            ]}
          />
        </>
      )}
    </Loaded>
  );
}
