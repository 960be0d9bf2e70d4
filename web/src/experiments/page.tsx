import { GatePage } from "./gate.tsx";
import "./experiments.css";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { Tabs } from "../ui/links.tsx";
import { Page } from "../ui/page.tsx";
import { BaselinePanel } from "./baseline.tsx";
import { ComparePage } from "./compare/page.tsx";
import { ExperimentPage } from "./experiment.tsx";
import { ExperimentList } from "./list.tsx";
import { AllRuns } from "./runs.tsx";

const TABS = [
  { name: "Experiments", path: "", view: <ExperimentList /> },
  { name: "Runs", path: "/runs", view: <AllRuns /> },
  { name: "Baseline", path: "/baseline", view: <BaselinePanel /> },
] as const;

export default function ExperimentsPage(): ReactNode {
  const [, , view] = useLocation()[0].split("/");
  if (view === "compare") return <ComparePage />;
  if (view === "gate") return <GatePage />;
  if (view === "view") return <ExperimentPage />;
  const compare = (
    <Link className="button" href="/experiments/compare?a=baseline">
      Compare any two
    </Link>
  );
  return (
    <Page title="Experiments" summary="Runs that share a name, across datasets" actions={compare}>
      <Tabs label="Experiments" tabs={TABS} current={view} hrefOf={(path) => `/experiments${path}`} />
    </Page>
  );
}
