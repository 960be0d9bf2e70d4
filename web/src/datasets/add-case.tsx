import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { read } from "../api/client.ts";
import { Allowed } from "../ui/allowed.tsx";
import { Field } from "../ui/controls.tsx";
import { bindTo, Form, numberOrNothing, useDraft } from "../ui/form.tsx";
import { Panel } from "../ui/panel.tsx";
import { notify } from "../ui/toasts.tsx";
import { blankCheck, CheckFields, readJson, type TypedCheck, toCheck } from "./check-fields.tsx";
import { caseHref, datasetApi } from "./queries.ts";

const BLANK = { id: "", prompt: "", reference: "", input: "", toolErrors: "" };

function CaseForm({ dataset }: { dataset: string }): ReactNode {
  const client = useQueryClient();
  const [, navigate] = useLocation();
  const [firstCheck] = useState(blankCheck);
  const draft = useDraft(`case.${dataset}`, { fields: BLANK, checks: [firstCheck] });
  const { fields, checks } = draft.values;
  const bind = bindTo(fields, (typed) => draft.set({ fields: typed, checks }));
  const setChecks = (typed: TypedCheck[]): void => draft.set({ fields, checks: typed });
  const add = useMutation({
    mutationFn() {
      const json = {
        id: fields.id,
        prompt: fields.prompt,
        reference_answer: fields.reference.trim() || undefined,
        input: readJson(fields.input, "The input"),
        max_tool_errors: numberOrNothing(fields.toolErrors),
        checks: checks.map(toCheck),
      };
      return read(datasetApi.case.$post({ param: { name: dataset }, json }));
    },
    meta: { showsError: true },
    async onSuccess({ id }) {
      await client.invalidateQueries();
      draft.discard();
      navigate(caseHref(dataset, id));
      notify(`Added ${id}`);
    },
  });
  return (
    <Form saving={add} submit="Add the case">
      <Field label="Id">
        <input required placeholder="topic/what-it-tests" {...bind("id")} />
      </Field>
      <Field label="Prompt">
        <textarea required rows={4} {...bind("prompt")} />
      </Field>
      <Field label="Reference answer" hint="Optional. A judge grades against it.">
        <textarea rows={2} {...bind("reference")} />
      </Field>
      <div className="heading">
        <h3>Checks</h3>
        <button type="button" onClick={() => setChecks([...checks, blankCheck()])}>
          Add a check
        </button>
      </div>
      {checks.map((check, index) => (
        <CheckFields
          key={check.key}
          check={check}
          number={index + 1}
          onChange={(typed) => setChecks(checks.with(index, typed))}
          onRemove={() => setChecks(checks.toSpliced(index, 1))}
        />
      ))}
      <details>
        <summary className="muted small">More options</summary>
        <div className="fields">
          <Field label="Input for the target, as JSON">
            <textarea rows={2} {...bind("input")} />
          </Field>
          <Field label="Tool errors allowed">
            <input type="number" min={0} placeholder="0" {...bind("toolErrors")} />
          </Field>
        </div>
      </details>
    </Form>
  );
}

export function AddCase({ dataset }: { dataset: string }): ReactNode {
  return (
    <div className="stack narrow">
      <Panel title="Add a case" summary="It joins the next run, and stays out of the baseline until it is in config/">
        <Allowed needs="operator" action="Adding a case">
          <CaseForm dataset={dataset} />
        </Allowed>
      </Panel>
    </div>
  );
}
