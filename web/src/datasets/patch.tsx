import type { ReactNode } from "react";
import type { Patch } from "../../../shared/datasets/records.ts";
import { Command } from "../ui/command.tsx";
import { saveText } from "../ui/save-text.ts";
import { Notice } from "../ui/states.tsx";

export interface SavedPatch {
  name: string;
  files: string[];
}

export async function savePatch(pending: Promise<Patch>, name: string): Promise<SavedPatch> {
  const { patch, files } = await pending;
  await saveText(patch, name);
  return { name, files };
}

export function HowToApply({ patch: { name, files } }: { patch: SavedPatch }): ReactNode {
  return (
    <Notice tone="good">
      <div role="status">
        <Command text={`git apply ${name}`}>
          Downloaded a patch to {files.join(", ")}. Apply it at the root of your repository; a deployed server gets it
          with <code>plumbline config push</code>.
        </Command>
      </div>
    </Notice>
  );
}
