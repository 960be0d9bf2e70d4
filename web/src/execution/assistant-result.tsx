import type { ReactNode } from "react";
import { TextBlock } from "../ui/content.tsx";
import { Checks, Judgement } from "./assistant-scores.tsx";
import type { Detail } from "./queries.ts";
import { Section } from "./section.tsx";
import { Waterfall } from "./waterfall.tsx";

function Text({ title, text }: { title: string; text: string | null | undefined }): ReactNode {
  return (
    text && (
      <Section title={title}>
        <TextBlock>{text}</TextBlock>
      </Section>
    )
  );
}

export function AssistantResult({ detail: { result, output, case: question } }: { detail: Detail }): ReactNode {
  return (
    <>
      <Checks result={result} />
      <Judgement result={result} />
      <Waterfall result={result} />
      <div className="columns">
        <div className="stack">
          <Text title="Prompt" text={question.text} />
          <Text title="Input" text={question.input === null ? null : JSON.stringify(question.input, null, 2)} />
          <Text title="Reference answer" text={question.reference_answer} />
        </div>
        <div className="stack">
          <Text title="Answer" text={output?.answer} />
          <Text title="Sources" text={output?.sources.join("\n")} />
        </div>
      </div>
    </>
  );
}
