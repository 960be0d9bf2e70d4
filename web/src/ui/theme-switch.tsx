import { type ReactNode, useLayoutEffect, useState } from "react";
import { Icon } from "./icon.tsx";

const STORAGE_KEY = "plumbline.theme";

/** The system's theme holds until someone chooses the other. */
export function ThemeSwitch(): ReactNode {
  const [chosen, setChosen] = useState(() => localStorage.getItem(STORAGE_KEY));
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen ?? "system";
  }, [chosen]);

  function toggle(): void {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (chosen ?? system) === "dark" ? "light" : "dark";
    if (next === system) localStorage.removeItem(STORAGE_KEY);
    else localStorage.setItem(STORAGE_KEY, next);
    setChosen(localStorage.getItem(STORAGE_KEY));
  }

  return (
    <button type="button" className="quiet" aria-label="Switch between light and dark" onClick={toggle}>
      <Icon name="theme" />
    </button>
  );
}
