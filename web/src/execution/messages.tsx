import type { ReactNode } from "react";
import { countOf, inOrder } from "../format.ts";
import { Badge } from "../ui/badge.tsx";
import { TextBlock } from "../ui/content.tsx";
import { Empty } from "../ui/states.tsx";
import type { Detail } from "./queries.ts";
import { Section } from "./section.tsx";
import { stretchesOf } from "./stretches.ts";

type Conversation = Pick<Detail, "messages" | "raw_reply">;

/** Longer text starts folded, so that the shape of the whole message can be seen. */
const FOLD_ABOVE_CHARS = 1500;

function Part({ name, text }: { name?: string; text: string }): ReactNode {
  const label = name && <Badge tone="info">{name}</Badge>;
  if (text.length <= FOLD_ABOVE_CHARS) {
    return (
      <div className={name ? "part injected" : "part"}>
        {label}
        <pre>{inOrder(text)}</pre>
      </div>
    );
  }
  return (
    <details open={!name} className={name ? "part injected" : "part"}>
      <summary>
        {label} <small className="muted">{countOf(text.length, "character")}</small>
      </summary>
      <pre>{inOrder(text)}</pre>
    </details>
  );
}

function Message({ message: { content, sections } }: { message: Detail["messages"][number] }): ReactNode {
  const layers = sections.map((section) => ({ label: section.name, spans: [section] }));
  return (
    <div className="text-block stack tight">
      {stretchesOf(content.length, layers).map(({ start, end, label }) => {
        const text = content.slice(start, end);
        const isBetweenSections = label === undefined && sections.length > 0;
        if (isBetweenSections && text.trim() === "") return null;
        return <Part key={start} name={label} text={isBetweenSections ? text.trim() : text} />;
      })}
    </div>
  );
}

function Exchange({ owner, conversation }: { owner: string; conversation: Conversation }): ReactNode {
  const { messages, raw_reply } = conversation;
  return (
    <>
      {[...messages.entries()].map(([index, message]) => (
        <Section key={index} title={`${owner}: ${message.role} message`}>
          <Message message={message} />
        </Section>
      ))}
      <Section title={`${owner}: raw reply`}>
        {raw_reply ? (
          <TextBlock>{raw_reply}</TextBlock>
        ) : (
          <p className="muted">{raw_reply === null ? "None came." : "It was empty."}</p>
        )}
      </Section>
    </>
  );
}

export function Messages({ detail }: { detail: Detail }): ReactNode {
  if (detail.attempts.length === 0) return <Empty title="Nothing was sent">Messages appear once a call is made.</Empty>;
  return (
    <>
      {detail.messages.some(({ sections }) => sections.length > 0) && (
        <p className="muted">Each labelled section was put into the message when it was assembled.</p>
      )}
      <Exchange owner="Agent" conversation={detail} />
      {detail.judge && <Exchange owner="Judge" conversation={detail.judge} />}
    </>
  );
}
