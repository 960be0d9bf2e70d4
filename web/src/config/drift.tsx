import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { hrefOf } from "../navigation.ts";
import { describePrice } from "../settings/price.ts";
import { Command } from "../ui/command.tsx";
import { ConfigChanges } from "../ui/config-changes.tsx";
import { Table } from "../ui/content.tsx";
import { Page } from "../ui/page.tsx";
import { Panel } from "../ui/panel.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { type Drift, driftQuery } from "./queries.ts";

function Prices({ prices }: Pick<Drift, "prices">): ReactNode {
  return (
    <Panel title="Edited prices" summary="US dollars per million tokens" flush>
      <Table label="Edited prices">
        <thead>
          <tr>
            <th>Model</th>
            <th>In config/</th>
            <th>On this server</th>
          </tr>
        </thead>
        <tbody>
          {prices.map(({ key, price, config_price }) => (
            <tr key={key}>
              <th scope="row" className="truncate">
                <Link href={hrefOf("/settings", { search: key })}>{key}</Link>
              </th>
              <td className="muted">{describePrice(config_price)}</td>
              <td>{describePrice(price)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Panel>
  );
}

function Differences({ drift }: { drift: Drift }): ReactNode {
  const { drifted, active_version: active, source_version: source, changes, prices } = drift;
  const versions = (
    <>
      From <Link href={`/config/${source}`}>v{source}</Link>, in <code>config/</code>, to the active{" "}
      <Link href={`/config/${active}`}>v{active}</Link>
    </>
  );
  return (
    <>
      {drifted ? (
        <Notice tone="warn">
          These changes hold until that part of <code>config/</code> next changes. Pull them and commit to keep them.
        </Notice>
      ) : (
        <Notice tone="good">
          The active version, v{active}, and the prices are what <code>config/</code> last published.
        </Notice>
      )}
      <Panel title="Keep the two in step" summary="From a checkout of your repository">
        <div className="columns">
          <Command text={`plumbline config pull --server ${location.origin}`}>
            Write this server's active agents and edited prices into <code>config/</code>.
          </Command>
          <Command text={`plumbline config push --server ${location.origin}`}>
            Publish <code>config/</code> and the baseline to this server.
          </Command>
        </div>
      </Panel>
      {changes.length > 0 && (
        <Panel title="Changed agents" summary={versions} flush>
          <ConfigChanges changes={changes} />
        </Panel>
      )}
      {prices.length > 0 && <Prices prices={prices} />}
    </>
  );
}

export function DriftPage(): ReactNode {
  const query = useQuery(driftQuery);
  return (
    <Page title="This server and config/" actions={<Link href="/config">All versions</Link>}>
      <Loaded query={query} what="the differences">
        {(drift) => <Differences drift={drift} />}
      </Loaded>
    </Page>
  );
}
