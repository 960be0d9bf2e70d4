import type { ReactNode } from "react";
import { Link } from "wouter";
import type { DatasetEntry } from "../../api/queries.ts";
import { useUrlChoice, useUrlState, verdictHref } from "../../navigation.ts";
import { Field } from "../../ui/controls.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { useHistory } from "../use-history.ts";
import { Comparison } from "./comparison.tsx";

type Versions = { version: number; model: string }[];

function Sides({ dataset, versions }: { dataset: DatasetEntry; versions: Versions }): ReactNode {
  const { params, update } = useUrlState();
  const a = params.get("a") ?? String(versions[1]?.version);
  const b = params.get("b") ?? String(versions[0]?.version);
  const picker = (name: "a" | "b", value: string): ReactNode => (
    <select value={value} onChange={(event) => update({ a, b, [name]: event.target.value })}>
      {versions.map(({ version, model }) => (
        <option key={version} value={version}>
          v{version} · {model}
        </option>
      ))}
    </select>
  );
  return (
    <>
      <div className="row padded sides">
        <Field label="Version A">{picker("a", a)}</Field>
        <Field label="Version B">{picker("b", b)}</Field>
        <Link className="button" href={verdictHref({ a: `v${a}`, b: `v${b}`, dataset: dataset.name })}>
          Open the verdict
        </Link>
      </div>
      {dataset.kind === "extraction" && <Comparison dataset={dataset.name} a={a} b={b} />}
    </>
  );
}

export function CompareVersions({ dataset }: { dataset: DatasetEntry }): ReactNode {
  const [state, setState] = useUrlChoice("compare", ["closed", "open"]);
  const { columns } = useHistory(dataset.name);
  const fold = { isOpen: state === "open", onToggle: (isOpen: boolean) => setState(isOpen ? "open" : "closed") };
  return (
    <Panel title="Compare Versions" summary="Any two, case by case" fold={fold} flush>
      <Loaded query={columns} what="the versions">
        {({ versions }) =>
          versions.length > 1 ? (
            <Sides dataset={dataset} versions={versions} />
          ) : (
            <Empty title="A comparison needs two versions">
              Change a prompt or model in <Link href="/config">Config</Link>, and run it.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
