import { useEffect, useState } from "react";

const PAUSE_MS = 200;

/** Follows a string once it has stopped changing, so that typing makes one request. */
export function useDebounced(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
