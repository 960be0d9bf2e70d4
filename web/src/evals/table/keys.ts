import type { KeyboardEvent } from "react";

function inColumn(cell: HTMLTableCellElement, row: Element | null | undefined): Element | null | undefined {
  return row?.children[cell.cellIndex];
}

const NEIGHBOURS: Record<string, (cell: HTMLTableCellElement) => Element | null | undefined> = {
  ArrowLeft: (cell) => cell.previousElementSibling,
  ArrowRight: (cell) => cell.nextElementSibling,
  ArrowUp: (cell) => inColumn(cell, cell.parentElement?.previousElementSibling),
  ArrowDown: (cell) => inColumn(cell, cell.parentElement?.nextElementSibling),
};

/** Moves to the nearest cell in the arrow's direction that has a link. */
function moveByArrow(event: KeyboardEvent): void {
  const neighbour = NEIGHBOURS[event.key];
  const start = (event.target as Element).closest("td");
  if (!neighbour || !start || event.altKey || event.metaKey) return;
  for (let cell = neighbour(start); cell; cell = neighbour(cell as HTMLTableCellElement)) {
    const link = cell.querySelector("a");
    if (!link) continue;
    event.preventDefault();
    link.focus();
    return;
  }
}

/** Tab goes on from the table's last link, or back from its first, and so passes over the cells between. */
function leaveByTab({ target, shiftKey }: KeyboardEvent): void {
  const links = (target as Element).closest("tbody")?.querySelectorAll("a") ?? [];
  [...links].at(shiftKey ? 0 : -1)?.focus({ preventScroll: true });
}

export function moveByKey(event: KeyboardEvent): void {
  if (event.key === "Tab") leaveByTab(event);
  else moveByArrow(event);
}
