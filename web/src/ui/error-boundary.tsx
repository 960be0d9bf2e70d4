import { Component, type ReactNode } from "react";
import { Notice } from "./states.tsx";

/** Catches a view that fails to draw, or whose code is gone from the server since a new release. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  override state: { error: Error | null } = { error: null };

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    const reload = (
      <button type="button" onClick={() => location.reload()}>
        Reload
      </button>
    );
    return (
      <Notice tone="bad" action={reload}>
        <p>This view could not be shown. Check that the server is running, and reload.</p>
        <p className="small muted">{this.state.error.message}</p>
      </Notice>
    );
  }
}
