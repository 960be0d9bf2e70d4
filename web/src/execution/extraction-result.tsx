import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { inOrder } from "../format.ts";
import { Badge } from "../ui/badge.tsx";
import { Icon } from "../ui/icon.tsx";
import { ITEM_KINDS, inKindOrder } from "./item-kinds.ts";
import { Lineage } from "./lineage.tsx";
import type { Detail, PlacedItem } from "./queries.ts";
import { Section } from "./section.tsx";
import { stretchesOf } from "./stretches.ts";

/** One place of one item. */
interface Spot {
  item: PlacedItem;
  place: number;
  /** False for the first item, at which the article opens without moving the page. */
  isChosen: boolean;
}

function Item({ item, spot, onShow }: { item: PlacedItem; spot?: Spot; onShow(spot: Spot): void }): ReactNode {
  const { sign, tone } = ITEM_KINDS[item.kind];
  const count = item.spans.length;
  const place = spot?.item === item ? spot.place : null;
  return (
    <li data-tone={tone} data-sign={sign}>
      {count > 0 ? (
        <button
          type="button"
          aria-current={place !== null}
          title="Show it in the article"
          onClick={() => onShow({ item, place: ((place ?? -1) + 1) % count, isChosen: true })}
        >
          <code>{inOrder(item.item)}</code>
          {count > 1 && (
            <small className="muted">{place === null ? `${count} places` : `${place + 1} of ${count}`}</small>
          )}
        </button>
      ) : (
        <div>
          <code>{inOrder(item.item)}</code>{" "}
          <Badge tone="bad">
            <Icon name="warning" />
            not in the article
          </Badge>
        </div>
      )}
    </li>
  );
}

function Article({ text, items, spot }: { text: string; items: PlacedItem[]; spot?: Spot }): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const stretches = useMemo(
    () =>
      stretchesOf(
        text.length,
        items.map((item) => ({ label: item, spans: item.spans })),
      ),
    [text, items],
  );
  const at = spot?.item.spans[spot.place]?.start ?? -1;
  useEffect(() => {
    const article = scroller.current as HTMLElement;
    const mark = spot && article.querySelector<HTMLElement>("[aria-current=true]");
    if (!mark) return;
    article.scrollTo({ top: mark.offsetTop - article.clientHeight / 3 });
    if (spot.isChosen) mark.scrollIntoView({ block: "nearest" });
  }, [spot]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
    <section className="text-block article-text" aria-label="Article text" tabIndex={0} ref={scroller}>
      {stretches.map(({ start, end, label }) => {
        if (!label) return inOrder(text.slice(start, end));
        const { title, sign, tone } = ITEM_KINDS[label.kind];
        return (
          <mark key={start} title={title} data-tone={tone} data-sign={sign} aria-current={start <= at && at < end}>
            {inOrder(text.slice(start, end))}
          </mark>
        );
      })}
    </section>
  );
}

export function ExtractionResult({ detail }: { detail: Detail }): ReactNode {
  const items = useMemo(() => inKindOrder(detail.items), [detail.items]);
  const [chosen, setSpot] = useState<Spot>();
  const spot = useMemo(() => {
    const item = items.find(({ spans }) => spans.length > 0);
    return chosen ?? (item && { item, place: 0, isChosen: false });
  }, [chosen, items]);
  return (
    <div className="evidence">
      <div className="stack">
        {detail.result.actual_count === 0 && <p className="muted">The model returned an empty list.</p>}
        {[...Map.groupBy(items.entries(), ([, { kind }]) => kind)].map(([kind, entries]) => (
          <Section key={kind} title={ITEM_KINDS[kind].title} count={entries.length}>
            <ul className="items">
              {entries.map(([index, item]) => (
                <Item key={index} item={item} spot={spot} onShow={setSpot} />
              ))}
            </ul>
          </Section>
        ))}
        {detail.result.dataset === "process_lineage" && <Lineage items={items} />}
      </div>
      <Article text={detail.case.text} items={items} spot={spot} />
    </div>
  );
}
