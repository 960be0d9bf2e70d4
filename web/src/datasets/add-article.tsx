import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { read } from "../api/client.ts";
import { Field } from "../ui/controls.tsx";
import { bindTo, Form, linesOf, useDraft } from "../ui/form.tsx";
import { Panel } from "../ui/panel.tsx";
import { HowToApply, savePatch } from "./patch.tsx";
import { datasetApi } from "./queries.ts";

const BLANK = { url: "", title: "", content: "", items: "", count: "" };

export function AddArticle({ dataset }: { dataset: string }): ReactNode {
  const draft = useDraft(`article.${dataset}`, BLANK);
  const { url, title, content, count } = draft.values;
  const items = linesOf(draft.values.items);
  const bind = bindTo(draft.values, draft.set);
  const patch = useMutation({
    mutationFn() {
      const isCountOnly = items.length === 0 && Number(count) > 0;
      const labels = isCountOnly ? { expected_count: Number(count) } : { expected_items: items };
      const json = { url: url.trim(), title, content, ...labels };
      return savePatch(
        read(datasetApi["article-patch"].$post({ param: { name: dataset }, json })),
        `${dataset}-article.patch`,
      );
    },
    meta: { showsError: true },
  });
  const clear = (
    <button type="button" onClick={draft.discard}>
      Clear
    </button>
  );
  return (
    <div className="stack narrow">
      <Panel title="Add an article" summary="Articles live in git, so this gives you a patch to commit">
        <Form saving={patch} submit="Download the patch" aside={clear}>
          <div className="fields">
            <Field label="URL" hint="It names the case, and is not fetched.">
              <input required {...bind("url")} />
            </Field>
            <Field label="Title">
              <input required {...bind("title")} />
            </Field>
          </div>
          <Field label="Text">
            <textarea required rows={12} {...bind("content")} />
          </Field>
          <Field label="Expected items" hint="One a line.">
            <textarea rows={5} spellCheck={false} {...bind("items")} />
          </Field>
          {items.length === 0 && (
            <Field label="Or only their count" hint="0 means that the right answer is an empty list.">
              <input type="number" min={0} required {...bind("count")} />
            </Field>
          )}
        </Form>
        {patch.data && <HowToApply patch={patch.data} />}
      </Panel>
    </div>
  );
}
