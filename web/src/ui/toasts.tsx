import { type ReactNode, useSyncExternalStore } from "react";
import { createPortal } from "react-dom";
import type { Tone } from "./badge.tsx";
import { Icon } from "./icon.tsx";
import { Notice } from "./states.tsx";

const SHOWN_FOR_MS = 6000;

interface Board {
  toasts: { message: string; tone: Tone }[];
  /** An open dialog makes the rest of the page inert, so toasts are drawn inside the topmost. */
  dialogs: HTMLElement[];
}

let board: Board = { toasts: [], dialogs: [] };
const changes = new EventTarget();

function change(parts: Partial<Board>): void {
  board = { ...board, ...parts };
  changes.dispatchEvent(new Event("change"));
}

function subscribe(listener: () => void): () => void {
  changes.addEventListener("change", listener);
  return () => changes.removeEventListener("change", listener);
}

export function dismiss(message: string): void {
  change({ toasts: board.toasts.filter((toast) => toast.message !== message) });
}

/** Bad news stays until it is dismissed. */
export function notify(message: string, tone: Tone = "good"): void {
  dismiss(message);
  change({ toasts: [...board.toasts, { message, tone }] });
  if (tone !== "bad") setTimeout(() => dismiss(message), SHOWN_FOR_MS);
}

/** Returns the way to undo it. */
export function showToastsIn(dialog: HTMLElement): () => void {
  change({ dialogs: [...board.dialogs, dialog] });
  return () => change({ dialogs: board.dialogs.filter((each) => each !== dialog) });
}

export function Toasts(): ReactNode {
  const { toasts, dialogs } = useSyncExternalStore(subscribe, () => board);
  return createPortal(
    <section className="toasts" aria-label="Notifications" aria-live="polite">
      {toasts.map(({ message, tone }) => (
        <Notice
          key={message}
          tone={tone}
          action={
            <button type="button" className="quiet" aria-label="Dismiss" onClick={() => dismiss(message)}>
              <Icon name="cross" />
            </button>
          }
        >
          {message}
        </Notice>
      ))}
    </section>,
    dialogs.at(-1) ?? document.body,
  );
}
