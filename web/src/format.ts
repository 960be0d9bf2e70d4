/** Stands for a figure that does not exist, which is never the same as zero. */
export const NONE = "–";

type Figure = number | null | undefined;

/** Up to `digits` decimals, as for a count or a mean of counts. */
export function formatNumber(value: Figure, digits = 2): string {
  return value?.toLocaleString("en-US", { maximumFractionDigits: digits }) ?? NONE;
}

/** Always `digits` decimals, so that a column of scores lines up. */
export function formatScore(value: Figure, digits = 2): string {
  return value?.toFixed(digits) ?? NONE;
}

export function formatSigned(value: Figure, format: (size: number) => string = formatNumber): string {
  if (typeof value !== "number") return NONE;
  return value === 0 ? format(0) : `${value > 0 ? "+" : "−"}${format(Math.abs(value))}`;
}

/** Of a share from 0 to 1. Only all is 100%, and only none is 0%. */
export function formatPercent(share: Figure): string {
  if (typeof share !== "number") return NONE;
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

export function formatCost(usd: Figure): string {
  if (typeof usd !== "number") return "unknown";
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function formatDuration(ms: Figure): string {
  if (typeof ms !== "number") return NONE;
  if (ms < 1000) return `${formatNumber(ms, ms < 10 ? 1 : 0)} ms`;
  if (ms < 120_000) return `${formatNumber(ms / 1000, 1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** In the reader's own time zone. */
export function formatTime(iso: string | null | undefined): string {
  return iso ? new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : NONE;
}

export function countOf(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Turns a wire name such as `quota_exceeded` into words. */
export function inWords(name: string): string {
  return name.replaceAll("_", " ");
}

/** A direction override would draw `gnp.exe` as `exe.png`, so it is shown by its code point and not obeyed. */
export function inOrder(text: string): string {
  return text.replaceAll("\u202D", "⟨U+202D⟩").replaceAll("\u202E", "⟨U+202E⟩");
}
