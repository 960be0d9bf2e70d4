import "./config-changes.css";
import { type ChangeObject, diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";
import type { ConfigChange } from "../../../shared/verdicts/verdict.ts";

/** Past this many, marking words is slow, and says no more than marking the lines. */
const MAX_WORD_EDITS = 60;

/** Removed lines and the added lines that follow them, or a run of any other kind of line. */
const BLOCK = /(?:-.*\n)+(?:\+.*\n)*|(?:\+.*\n)+|(?: .*\n)+|.*\n/g;

function textOf(lines: string[], sign: string): string | null {
  const own = lines.filter((line) => line.startsWith(sign));
  return own.length > 0 ? own.map((line) => line.slice(1)).join("\n") : null;
}

/** One side's words, line by line, with those that only it has marked. */
function markedLines(words: ChangeObject<string>[], side: "removed" | "added"): ReactNode[][] {
  const lines: ReactNode[][] = [[]];
  for (const word of words.filter((each) => each[side] || !(each.added || each.removed))) {
    for (const [index, part] of word.value.split("\n").entries()) {
      if (index > 0) lines.push([]);
      const line = lines.at(-1);
      line?.push(word[side] ? <mark key={line.length}>{part}</mark> : part);
    }
  }
  return lines;
}

function Block({ block }: { block: string }): ReactNode {
  const lines = block.split("\n");
  const [removed, added, same] = [textOf(lines, "-"), textOf(lines, "+"), textOf(lines, " ")];
  if (same !== null) return <div>{same}</div>;
  if (removed === null && added === null) {
    const start = /^@@ -\d+(?:,\d+)? \+(\d+)/.exec(block)?.[1];
    return <div className="diff-place">{start ? `Line ${Math.max(1, Number(start))}` : block}</div>;
  }
  return <Rewording removed={removed} added={added} />;
}

/** Inside an element of the class `diff`. Null is no line at all. */
export function Rewording({ removed, added }: Record<"removed" | "added", string | null>): ReactNode {
  const words = removed && added && diffWordsWithSpace(removed, added, { maxEditLength: MAX_WORD_EDITS });
  const before: ReactNode[] = words ? markedLines(words, "removed") : (removed?.split("\n") ?? []);
  const after: ReactNode[] = words ? markedLines(words, "added") : (added?.split("\n") ?? []);
  return (
    <>
      {before.map((line, index) => (
        <del key={index} data-tone="bad">
          {line}
        </del>
      ))}
      {after.map((line, index) => (
        <ins key={index} data-tone="good">
          {line}
        </ins>
      ))}
    </>
  );
}

function PromptDiff({ diff }: { diff: string }): ReactNode {
  const blocks = useMemo(
    // To a pattern these end a line, and to the diff they do not.
    () => [...`${diff.replace(/[\r\u2028\u2029]/g, "↵")}\n`.matchAll(BLOCK)],
    [diff],
  );
  return (
    <div className="diff mono">
      {blocks.map((block) => (
        <Block key={block.index} block={block[0]} />
      ))}
    </div>
  );
}

function Settings({ changes }: { changes: ConfigChange[] }): ReactNode {
  // A new model usually goes to every agent, which is one change to a reader.
  const alike = Map.groupBy(changes, ({ field, baseline, candidate }) => JSON.stringify([field, baseline, candidate]));
  const byOwners = Map.groupBy(alike.values(), (group) => group.map(ownerOf).join(", "));
  return [...byOwners].map(([owners, groups]) => (
    <div key={owners} className="stack tight padded">
      <h3>{owners}</h3>
      <dl className="changed-settings mono">
        {groups
          .flatMap((group) => group.slice(0, 1))
          .map(({ field, baseline, candidate }) => (
            <div key={`${field} ${baseline} ${candidate}`}>
              <dt className="muted">{field}</dt>
              <dd>
                {baseline ?? "unset"} → <strong>{candidate ?? "unset"}</strong>
              </dd>
            </div>
          ))}
      </dl>
    </div>
  ));
}

function ownerOf({ agent }: ConfigChange): string {
  return agent ?? "HTTP target";
}

/** For a flush panel. */
export function ConfigChanges({ changes }: { changes: ConfigChange[] }): ReactNode {
  const settings = changes.filter(({ diff }) => diff === null);
  return (
    <div className="config-changes">
      <Settings changes={settings} />
      {changes.map(
        (change) =>
          change.diff !== null && (
            <div key={`${change.agent} ${change.field} ${change.diff}`} className="stack tight padded">
              <h3>
                {ownerOf(change)} <span className="muted mono">{change.field}</span>
              </h3>
              <PromptDiff diff={change.diff} />
            </div>
          ),
      )}
    </div>
  );
}
