import "./config.css";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { formatTime } from "../format.ts";
import { hrefOf, useUrlState } from "../navigation.ts";
import { Choice, Split } from "../ui/links.tsx";
import { Page } from "../ui/page.tsx";
import { OlderPager } from "../ui/paging.tsx";
import { Panel } from "../ui/panel.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { DriftPage } from "./drift.tsx";
import { type Drift, driftQuery, versionsQuery } from "./queries.ts";
import { VersionBadges, VersionView } from "./version.tsx";

function Versions({ current, tab }: { current: string; tab: string }): ReactNode {
  const { params } = useUrlState();
  const before = params.get("before") ?? undefined;
  const query = useQuery(versionsQuery(before));
  const kept = { before, agent: params.get("agent") };
  return (
    <Panel title="Versions" flush>
      <Loaded query={query} what="the versions">
        {({ versions, next_before }) => (
          <>
            <ul className="choices">
              {versions.map((each) => (
                <Choice
                  key={each.version}
                  href={hrefOf(`/config/${each.version}${tab === "changes" ? "/changes" : ""}`, kept)}
                  isCurrent={String(each.version) === current}
                  heading={
                    <>
                      v{each.version} <VersionBadges version={each} />
                      <small className="muted truncate">{formatTime(each.created_at)}</small>
                    </>
                  }
                >
                  {each.revision ? `HTTP target, revision ${each.revision}` : each.models.join(", ")}
                </Choice>
              ))}
            </ul>
            <OlderPager what="versions" next={next_before} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function DriftNotice({ drift: { active_version, source_version, prices } }: { drift: Drift }): ReactNode {
  const parts = [
    active_version !== source_version && `v${active_version} is active in place of its v${source_version}`,
    prices.length > 0 && "prices were edited",
  ];
  return (
    <Notice tone="warn" action={<Link href="/config/drift">See how</Link>}>
      This server differs from <code>config/</code>: {parts.filter(Boolean).join(", and ")}.
    </Notice>
  );
}

export default function ConfigPage(): ReactNode {
  const [, , chosen, tab = ""] = useLocation()[0].split("/");
  const query = useQuery(driftQuery);
  if (chosen === "drift") return <DriftPage />;
  const inStep = query.data?.drifted === false && (
    <Link href="/config/drift">
      In step with <code>config/</code>
    </Link>
  );
  return (
    <Page title="Config" summary="Numbered snapshots of every agent's model and prompt" actions={inStep}>
      <Loaded query={query} what="the config">
        {(drift) => {
          const id = chosen || String(drift.active_version);
          return (
            <>
              {drift.drifted && <DriftNotice drift={drift} />}
              <Split list={<Versions current={id} tab={tab} />}>
                <VersionView key={id} id={id} tab={tab} drift={drift} />
              </Split>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
