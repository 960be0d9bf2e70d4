import type { ReactNode } from "react";
import { inOrder } from "../format.ts";
import { Badge } from "../ui/badge.tsx";
import { ITEM_KINDS } from "./item-kinds.ts";
import { lineageOf, type Process } from "./lineage-tree.ts";
import type { PlacedItem } from "./queries.ts";
import { Section } from "./section.tsx";

function Tree({ processes }: { processes: Process<PlacedItem["kind"]>[] }): ReactNode {
  return (
    <ul className="tree">
      {[...processes.entries()].map(([index, { name, label, children }]) => (
        <li key={index}>
          <code>{inOrder(name)}</code> {label && <Badge tone={ITEM_KINDS[label].tone}>{label}</Badge>}
          {children.length > 0 && <Tree processes={children} />}
        </li>
      ))}
    </ul>
  );
}

export function Lineage({ items }: { items: PlacedItem[] }): ReactNode {
  const roots = lineageOf(items.map(({ item, kind }) => ({ text: item, label: kind })));
  return (
    roots.length > 0 && (
      <Section title="Process lineage">
        <Tree processes={roots} />
      </Section>
    )
  );
}
