import type { ReactNode } from "react";

export type Tone = "good" | "warn" | "bad" | "info" | "neutral";

interface BadgeProps {
  tone?: Tone;
  title?: string;
  /** Must say what the colour says. */
  children: ReactNode;
}

export function Badge({ tone = "neutral", title, children }: BadgeProps): ReactNode {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {children}
    </span>
  );
}
