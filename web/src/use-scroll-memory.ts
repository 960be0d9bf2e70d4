import { useEffect, useLayoutEffect } from "react";
import { useLocation } from "wouter";

const LOAD_WITHIN_MS = 3000;

function remember(): void {
  if (history.state?.scrollY !== scrollY) history.replaceState({ scrollY }, "");
}

/** Holds the place while the page fills in, until the reader takes over. Returns the way to stop. */
function returnTo(top: number): () => void {
  const stopped = new AbortController();
  const stop = (): void => stopped.abort();
  const growth = new ResizeObserver(() => scrollTo({ top }));
  stopped.signal.addEventListener("abort", () => growth.disconnect());
  for (const gesture of ["wheel", "pointerdown", "keydown"]) addEventListener(gesture, stop, stopped);
  setTimeout(stop, LOAD_WITHIN_MS);
  growth.observe(document.body);
  return stop;
}

/** A new page opens at its top, and Back or a reload where it was left. The browser tries before the data is here. */
export function useScrollMemory(): void {
  const [path] = useLocation();
  useLayoutEffect(() => {
    const top: number = history.state?.scrollY ?? 0;
    if (top > 0) return returnTo(top);
    scrollTo({ top });
  }, [path]);
  useEffect(() => {
    const unmounted = new AbortController();
    for (const event of ["scrollend", "click"]) {
      addEventListener(event, remember, { capture: true, signal: unmounted.signal });
    }
    return () => unmounted.abort();
  }, []);
}
