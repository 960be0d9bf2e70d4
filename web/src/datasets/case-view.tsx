import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useMemo, useState } from "react";
import { Link } from "wouter";
import { countOf, inOrder, inWords } from "../format.ts";
import { hrefOf, useUrlState } from "../navigation.ts";
import { Allowed } from "../ui/allowed.tsx";
import { Table, TextBlock } from "../ui/content.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";
import { Panel } from "../ui/panel.tsx";
import { Loaded } from "../ui/states.tsx";
import { notify } from "../ui/toasts.tsx";
import { MarkedText, placeOf } from "./marked-text.tsx";
import { type Case, caseQuery, datasetApi } from "./queries.ts";

type Article = Extract<Case, { kind: "extraction" }>;
type Prompt = Extract<Case, { kind: "assistant" }>;

function ArticleView({ article }: { article: Article }): ReactNode {
  const { expected_count, expected_items: items, acceptable_items: acceptable, text } = article;
  const { params, hrefWith } = useUrlState();
  const places = useMemo(() => (items ?? []).map((item) => placeOf(item, text)), [items, text]);
  const at = places[Number(params.get("label")) - 1]?.start;
  return (
    <>
      <Panel title="Labels" summary={`${countOf(expected_count, "item")} expected`}>
        {items === null && <p className="muted">Only the count is labelled, so items are not scored.</p>}
        {items?.length === 0 && <p className="muted">The right answer is an empty list.</p>}
        {items && items.length > 0 && (
          <ol className="labels mono">
            {items.map((item, index) => (
              <li key={index}>
                {places[index] ? (
                  <Link href={hrefWith({ label: index + 1 })} title="Show it in the article">
                    {inOrder(item)}
                  </Link>
                ) : (
                  inOrder(item)
                )}
              </li>
            ))}
          </ol>
        )}
        {acceptable.length > 0 && (
          <div className="stack tight">
            <h3>Also acceptable</h3>
            <ul className="labels">
              {acceptable.map(({ value, justification }) => (
                <li key={value}>
                  <code>{inOrder(value)}</code> <span className="muted">{justification}</span>
                </li>
              ))}
            </ul>
          </div>
        )}
      </Panel>
      <Panel title="Article" summary={countOf(article.text_chars, "character")}>
        <p className="case-text">
          <MarkedText text={text} places={places} at={at} />
        </p>
      </Panel>
    </>
  );
}

function PromptView({ prompt }: { prompt: Prompt }): ReactNode {
  const texts = {
    "Reference answer": prompt.reference_answer,
    Input: prompt.input === undefined ? undefined : JSON.stringify(prompt.input, null, 2),
  };
  const checks = [...prompt.checks, { name: "tool_errors_within_budget", max_tool_errors: prompt.max_tool_errors }];
  return (
    <>
      <Panel title="Prompt">
        <TextBlock>{prompt.text}</TextBlock>
        {Object.entries(texts).map(
          ([label, text]) =>
            text && (
              <div key={label} className="stack tight">
                <h3>{label}</h3>
                <TextBlock>{text}</TextBlock>
              </div>
            ),
        )}
      </Panel>
      <Panel title="Checks" flush>
        <Table label="Checks">
          <thead>
            <tr>
              <th>Name</th>
              <th>Rule</th>
            </tr>
          </thead>
          <tbody>
            {checks.map(({ name, ...rules }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>
                  {Object.entries(rules).map(([rule, value]) => (
                    <div key={rule}>
                      <span className="muted">{inWords(rule)}</span>{" "}
                      <code>{typeof value === "string" ? value : JSON.stringify(value)}</code>
                    </div>
                  ))}
                </td>
              </tr>
            ))}
          </tbody>
        </Table>
      </Panel>
    </>
  );
}

function Remove({ dataset, id }: { dataset: string; id: string }): ReactNode {
  const client = useQueryClient();
  const { update } = useUrlState();
  const [isAsking, setIsAsking] = useState(false);
  const remove = useMutation({
    mutationFn: () => datasetApi.case.$delete({ param: { name: dataset }, query: { id } }),
    meta: { showsError: true },
    async onSuccess() {
      await client.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "case" });
      update({ case: null }, { replace: true });
      notify(`Removed ${id}`);
    },
  });
  return (
    <Allowed needs="operator" action="Removing a case">
      <button type="button" aria-haspopup="dialog" onClick={() => setIsAsking(true)}>
        Remove
      </button>
      {isAsking && (
        <Dialog title={`Remove ${id}?`} onClose={() => setIsAsking(false)}>
          <Form saving={remove} submit="Remove the case">
            <p>
              Its prompt and checks are not in config/, so export them first if you want them. Its results are kept.
            </p>
          </Form>
        </Dialog>
      )}
    </Allowed>
  );
}

export function CaseView({ dataset, id }: { dataset: string; id: string }): ReactNode {
  const query = useQuery(caseQuery(dataset, id));
  return (
    <Loaded query={query} what="the case">
      {(entry) => (
        <>
          <div className="heading case-heading">
            <div>
              <h2>{entry.title || id}</h2>
              <small className="muted">{id}</small>
            </div>
            <div className="row actions">
              {entry.kind === "assistant" && entry.source === "api" && <Remove dataset={dataset} id={id} />}
              <Link className="button" href={hrefOf("/", { dataset, search: id })}>
                Its results
              </Link>
            </div>
          </div>
          {entry.kind === "extraction" ? <ArticleView article={entry} /> : <PromptView prompt={entry} />}
        </>
      )}
    </Loaded>
  );
}
