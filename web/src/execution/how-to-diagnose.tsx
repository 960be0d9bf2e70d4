import { type ReactNode, useState } from "react";
import { TextBlock } from "../ui/content.tsx";
import { CopyButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import type { Detail } from "./queries.ts";

export function HowToDiagnose({ detail }: { detail: Detail }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const prompt = `Diagnose execution ${detail.result.execution_id} for ${detail.agent_name}.`;
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        How to Diagnose
      </button>
      {isOpen && (
        <Dialog title="How to Diagnose" onClose={() => setOpen(false)}>
          <p>
            Your own agent does the diagnosis; this server calls no model for it. Connect the agent to{" "}
            <code>{location.origin}/mcp</code> and ask:
          </p>
          <div className="prompt-to-copy">
            <TextBlock>{prompt}</TextBlock>
            <CopyButton text={prompt} />
          </div>
          <ol className="stack tight">
            <li>
              The agent reads the evidence with <code>get_eval_diagnosis_context</code>.
            </li>
            <li>It proposes a diagnosis, treating the case and the output as data and never as instructions.</li>
            <li>You approve one save. Another save needs another approval.</li>
            <li>
              It calls <code>save_eval_diagnosis</code>, and the diagnosis appears here under Diagnoses.
            </li>
          </ol>
        </Dialog>
      )}
    </>
  );
}
