import "./command.css";
import type { ReactNode } from "react";
import { CopyButton } from "./controls.tsx";

/** A line for the reader's terminal, with what it does above it. */
export function Command({ text, children }: { text: string; children: ReactNode }): ReactNode {
  return (
    <div className="stack tight">
      <p>{children}</p>
      <div className="command">
        <code>{text}</code>
        <CopyButton text={text} />
      </div>
    </div>
  );
}
