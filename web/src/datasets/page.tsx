import "./datasets.css";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { type DatasetEntry, datasetsQuery } from "../api/queries.ts";
import { countOf, formatNumber } from "../format.ts";
import { hrefOf } from "../navigation.ts";
import { Table } from "../ui/content.tsx";
import { Tabs } from "../ui/links.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { AddArticle } from "./add-article.tsx";
import { AddCase } from "./add-case.tsx";
import { CaseBrowser } from "./browser.tsx";
import { LabelAudit } from "./label-audit.tsx";
import { datasetHref } from "./queries.ts";

function DatasetTable({ datasets }: { datasets: DatasetEntry[] }): ReactNode {
  return (
    <div className="panel">
      <Table label="Datasets">
        <thead>
          <tr>
            <th>Dataset</th>
            <th>Holds</th>
            <th>Answered by</th>
            <th className="number">Cases</th>
            <th className="number">Open</th>
          </tr>
        </thead>
        <tbody className="dataset-rows">
          {datasets.map(({ name, kind, agent, cases }) => (
            <tr key={name}>
              <th scope="row">
                <Link href={datasetHref(name)}>{name}</Link>
              </th>
              <td className="muted">{kind === "extraction" ? "Labelled articles" : "Prompts with checks"}</td>
              <td>{agent ? <Link href={hrefOf("/config", { agent })}>{agent}</Link> : "Your own agent, over HTTP"}</td>
              <td className="number">{formatNumber(cases)}</td>
              <td className="number">
                {kind === "extraction" && <Link href={`${datasetHref(name)}/audit`}>Label audit</Link>}
                <Link href={hrefOf("/", { dataset: name })}>Results</Link>
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
    </div>
  );
}

function DatasetPage({ dataset, tab }: { dataset: DatasetEntry; tab?: string }): ReactNode {
  const { name, kind, agent, cases } = dataset;
  const actions = (
    <>
      <Link href="/datasets">All datasets</Link>
      <Link className="button" href={hrefOf("/", { dataset: name })}>
        Results
      </Link>
    </>
  );
  const others =
    kind === "extraction"
      ? [
          { name: "Label audit", path: "/audit", view: <LabelAudit dataset={name} /> },
          { name: "Add a case", path: "/add", view: <AddArticle dataset={name} /> },
        ]
      : [{ name: "Add a case", path: "/add", view: <AddCase dataset={name} /> }];
  return (
    <Page title={name} summary={`${agent ?? "Your own agent"} · ${countOf(cases, "case")}`} actions={actions}>
      <Tabs
        label="Dataset"
        tabs={[{ name: "Cases", path: "", view: <CaseBrowser dataset={name} /> }, ...others]}
        current={tab}
        hrefOf={(path) => datasetHref(name) + path}
      />
    </Page>
  );
}

export default function DatasetsPage(): ReactNode {
  const [, , name, tab] = useLocation()[0].split("/");
  const query = useQuery(datasetsQuery);
  const dataset = query.data?.datasets.find((each) => each.name === name);
  if (dataset) return <DatasetPage key={name} dataset={dataset} tab={tab} />;
  return (
    <Page title="Datasets" summary="The cases that every score is measured on">
      <Loaded query={query} what="the datasets">
        {({ datasets }) => (
          <>
            {(name || datasets.length === 0) && (
              <Empty title={name ? `There is no dataset named ${name}` : "There are no datasets yet"}>
                Start one with <code>plumbline dataset add</code>.
              </Empty>
            )}
            {datasets.length > 0 && <DatasetTable datasets={datasets} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
