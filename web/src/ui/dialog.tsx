import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Icon } from "./icon.tsx";
import { showToastsIn } from "./toasts.tsx";

interface DialogProps {
  title: ReactNode;
  actions?: ReactNode;
  /** A full-height sheet at the side, for reading. A click outside closes it, which a form must not allow. */
  drawer?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is mounted. The browser holds focus inside it, and gives it back afterwards. */
export function Dialog({ title, actions, drawer, onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const headingId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current as HTMLDialogElement;
    dialog.showModal();
    const releaseToasts = showToastsIn(dialog);
    return () => {
      releaseToasts();
      dialog.close();
    };
  }, []);
  return (
    <dialog
      ref={ref}
      className={drawer ? "drawer" : undefined}
      closedby={drawer ? "any" : "closerequest"}
      aria-labelledby={headingId}
      onCancel={(event) => event.target === ref.current && onClose()}
    >
      <div className="heading">
        <h2 id={headingId}>{title}</h2>
        <button type="button" className="quiet close" aria-label="Close" onClick={onClose}>
          <Icon name="cross" />
        </button>
        {actions && <div className="row actions">{actions}</div>}
      </div>
      <div className="stack padded">{children}</div>
    </dialog>
  );
}
