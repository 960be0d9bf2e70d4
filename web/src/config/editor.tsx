import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { useLocation } from "wouter";
import { api, read } from "../api/client.ts";
import { hrefOf, useUrlState } from "../navigation.ts";
import { Field } from "../ui/controls.tsx";
import { bindTo, Form, numberOrNothing, useDraft } from "../ui/form.tsx";
import { LoadFailure } from "../ui/states.tsx";
import { notify } from "../ui/toasts.tsx";
import { PARAMETERS, type Parameter, PROMPT_FIELDS, type PromptField } from "./fields.ts";
import { type Agent, CONFIG_KEY, providersQuery, type Version } from "./queries.ts";

type Typed = Record<"provider" | "model" | Parameter | PromptField, string>;

const ROWS = { least: 2, most: 22 };

function typedOf({ provider, model, parameters, prompt }: Agent): Typed {
  return Object.fromEntries([
    ...Object.entries({ provider, model }),
    ...PARAMETERS.map(([name]) => [name, String(parameters[name] ?? "")]),
    ...PROMPT_FIELDS.map(([field]) => [field, prompt[field] ?? ""]),
  ]);
}

function editOf(typed: Typed) {
  return {
    provider: typed.provider,
    model: typed.model.trim(),
    parameters: {
      temperature: numberOrNothing(typed.temperature),
      top_p: numberOrNothing(typed.top_p),
      max_output_tokens: numberOrNothing(typed.max_output_tokens),
      reasoning_effort: typed.reasoning_effort.trim() || undefined,
    },
    prompt: Object.fromEntries(PROMPT_FIELDS.map(([field]) => [field, typed[field]])),
  };
}

function ModelFields({ typed, onChange }: { typed: Typed; onChange(typed: Typed): void }): ReactNode {
  const query = useQuery(providersQuery);
  const modelList = useId();
  const providers = new Map(query.data?.providers.map((each) => [each.name, each]));
  const provider = providers.get(typed.provider);
  const bind = bindTo(typed, onChange);
  return (
    <>
      <LoadFailure query={query} what="the providers" />
      <div className="fields">
        <Field
          label="Provider"
          hint={provider?.protocol === "builtin" && "It follows fixed rules, and reads no prompt."}
        >
          <select
            value={typed.provider}
            onChange={({ target: { value } }) =>
              onChange({ ...typed, provider: value, model: providers.get(value)?.default_model ?? "" })
            }
          >
            {[...new Set([...providers.keys(), typed.provider])].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
        <Field label="Model">
          <input required list={modelList} {...bind("model")} />
        </Field>
      </div>
      <datalist id={modelList}>
        {provider?.models.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
      <div className="fields">
        {PARAMETERS.map(([name, label]) => (
          <Field key={name} label={label}>
            <input
              placeholder="default"
              {...(name !== "reasoning_effort" && { type: "number", min: 0, step: "any" })}
              {...bind(name)}
            />
          </Field>
        ))}
      </div>
    </>
  );
}

export function AgentEditor({ base, name, agent }: { base: Version; name: string; agent: Agent }): ReactNode {
  const client = useQueryClient();
  const [, navigate] = useLocation();
  const { update } = useUrlState();
  const draft = useDraft(`${base.hash}.${name}`, typedOf(agent));
  const bind = bindTo(draft.values, draft.set);
  const save = useMutation({
    mutationFn: () =>
      read(
        api.config.versions.$post({ json: { base_version: base.version, edits: { [name]: editOf(draft.values) } } }),
      ),
    meta: { showsError: true },
    onSuccess({ version, created }) {
      if (version === base.version) return notify(`Nothing differs from v${version} yet`, "info");
      notify(created ? `Saved as v${version}. It is not active yet.` : `That is the same as v${version}`);
      draft.discard();
      navigate(hrefOf(`/config/${version}/run`, { agent: name }));
      return client.invalidateQueries({ queryKey: CONFIG_KEY });
    },
  });

  const textField = ([field, label]: [PromptField, string]): ReactNode => {
    const rows = Math.min(ROWS.most, Math.max(ROWS.least, draft.values[field].split("\n").length + 1));
    return (
      <Field key={field} label={label}>
        <textarea rows={rows} spellCheck={false} required={field === "system"} {...bind(field)} />
      </Field>
    );
  };
  const unused = PROMPT_FIELDS.filter(([field]) => !agent.prompt[field]);
  const aside = (
    <>
      <button
        type="button"
        onClick={() => {
          draft.discard();
          update({ edit: null });
        }}
      >
        Discard
      </button>
      <small className="muted">Saving makes an inactive version, which you can run and compare first.</small>
    </>
  );
  return (
    <Form saving={save} submit="Save and try it" aside={aside}>
      <ModelFields typed={draft.values} onChange={draft.set} />
      {PROMPT_FIELDS.filter(([field]) => agent.prompt[field]).map(textField)}
      {unused.length > 0 && (
        <details>
          <summary className="muted small">Other parts of a prompt</summary>
          <div className="stack">{unused.map(textField)}</div>
        </details>
      )}
    </Form>
  );
}
