import type { ReactNode } from "react";
import { Link } from "wouter";
import { useUrlState } from "../navigation.ts";
import { Allowed } from "../ui/allowed.tsx";
import { Figures, TextBlock } from "../ui/content.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty } from "../ui/states.tsx";
import { AgentEditor } from "./editor.tsx";
import { PARAMETERS, PROMPT_FIELDS } from "./fields.ts";
import type { Agent, Version } from "./queries.ts";

function Prompts({ texts }: { texts: [label: string, text: string | undefined][] }): ReactNode {
  return texts.map(
    ([label, text]) =>
      text && (
        <div key={label} className="stack tight">
          <h3>{label}</h3>
          <TextBlock>{text}</TextBlock>
        </div>
      ),
  );
}

function AgentView({ agent: { provider, model, parameters, prompt } }: { agent: Agent }): ReactNode {
  const set = Object.fromEntries(PARAMETERS.map(([name, label]) => [label, parameters[name] ?? null]));
  return (
    <>
      <Figures values={{ Provider: provider, Model: model, ...set }} />
      <Prompts texts={PROMPT_FIELDS.map(([field, label]) => [label, prompt[field]])} />
    </>
  );
}

function Target({ target }: { target: NonNullable<Version["http_target"]> }): ReactNode {
  return (
    <Panel title="HTTP target" summary="This version records a run of your own agent, so it cannot be made active">
      <Figures values={{ Revision: target.revision, Model: target.model ?? null }} />
      <Prompts texts={Object.entries(target.prompt_overrides ?? {})} />
    </Panel>
  );
}

export function AgentPanel({ version }: { version: Version }): ReactNode {
  const { params, update, hrefWith } = useUrlState();
  const agents = Object.entries(version.agents).toSorted(([a], [b]) => a.localeCompare(b));
  const chosen = agents.find(([name]) => name === params.get("agent")) ?? agents[0];
  if (!chosen) {
    return (
      <Empty title="This version has no agents">
        Add a prompt file to <code>config/prompts/</code>.
      </Empty>
    );
  }
  const [name, agent] = chosen;
  const picker = (
    <select aria-label="Agent" value={name} onChange={(event) => update({ agent: event.target.value })}>
      {agents.map(([each]) => (
        <option key={each}>{each}</option>
      ))}
    </select>
  );
  const isEditing = params.has("edit");
  const edit = (
    <Allowed needs="operator" action="Editing an agent">
      <Link className="button primary" href={hrefWith({ agent: name, edit: 1 })}>
        Edit
      </Link>
    </Allowed>
  );
  return (
    <>
      {version.http_target && <Target target={version.http_target} />}
      <Panel title={isEditing ? "Edit agent" : "Agent"} summary={picker} actions={!isEditing && edit}>
        {isEditing ? (
          <Allowed needs="operator" action="Editing an agent">
            <AgentEditor key={name} base={version} name={name} agent={agent} />
          </Allowed>
        ) : (
          <AgentView agent={agent} />
        )}
      </Panel>
    </>
  );
}
