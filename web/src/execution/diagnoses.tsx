import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { DiagnosisCard } from "./diagnosis.tsx";
import { type Diagnosis, diagnosesQuery, unattachedQuery } from "./queries.ts";

/** Newest first. The oldest is number 1, so a number stays with its diagnosis. */
function Cards({ diagnoses, empty }: { diagnoses: Diagnosis[]; empty: ReactNode }): ReactNode {
  if (diagnoses.length === 0) return empty;
  return diagnoses.map((diagnosis, index) => {
    const number = diagnoses.length - index;
    return <DiagnosisCard key={number} diagnosis={diagnosis} number={number} />;
  });
}

function Unattached(): ReactNode {
  const empty = (
    <Empty title="There are none">
      Files in <code>data/diagnoses/</code> are imported when the server starts.
    </Empty>
  );
  return (
    <Loaded query={useQuery(unattachedQuery)} what="the imported diagnoses">
      {(diagnoses) => <Cards diagnoses={diagnoses} empty={empty} />}
    </Loaded>
  );
}

export function Diagnoses({ executionId }: { executionId: number }): ReactNode {
  const [isOpen, onToggle] = useState(false);
  const empty = <Empty title="No diagnosis yet">Press How to Diagnose for the prompt to give your agent.</Empty>;
  return (
    <>
      <Loaded query={useQuery(diagnosesQuery(executionId))} what="the diagnoses">
        {(diagnoses) => <Cards diagnoses={diagnoses} empty={empty} />}
      </Loaded>
      <Panel
        title="Unattached diagnoses"
        summary="Imported, and matching no execution here"
        fold={{ isOpen, onToggle }}
      >
        <Unattached />
      </Panel>
    </>
  );
}
