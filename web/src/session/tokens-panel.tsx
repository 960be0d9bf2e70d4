import { queryOptions, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, type SubmitEvent, useState } from "react";
import type { ApiToken, TokenRequest } from "../../../shared/access/api-token.ts";
import { api, read } from "../api/client.ts";
import { formatTime } from "../format.ts";
import { Badge } from "../ui/badge.tsx";
import { Table, TextBlock } from "../ui/content.tsx";
import { CopyButton, Field } from "../ui/controls.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { notify } from "../ui/toasts.tsx";

const tokensQuery = queryOptions({ queryKey: ["tokens"], queryFn: () => read(api.tokens.$get()) });

function NewToken(): ReactNode {
  const queryClient = useQueryClient();
  const create = useMutation({
    mutationFn: (json: TokenRequest) => read(api.tokens.$post({ json })),
    onSuccess: () => queryClient.invalidateQueries(tokensQuery),
    // The secret is forgotten as the dialog closes.
    gcTime: 0,
  });

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = event.currentTarget;
    const fields = Object.fromEntries(new FormData(form));
    create.mutate({ ...fields, days: Number(fields.days) } as TokenRequest, { onSuccess: () => form.reset() });
  }

  return (
    <div className="stack padded">
      <form className="row token-form" onSubmit={submit}>
        <Field label="Name">
          <input name="name" required maxLength={60} size={10} autoComplete="off" />
        </Field>
        <Field label="Role">
          <select name="role">
            <option>viewer</option>
            <option>operator</option>
            <option>admin</option>
          </select>
        </Field>
        <Field label="Audience">
          <select name="audience">
            <option value="api">API and CLI</option>
            <option value="mcp">MCP</option>
          </select>
        </Field>
        <Field label="Days">
          <input name="days" type="number" required min={1} max={365} defaultValue={30} />
        </Field>
        <button type="submit" className="primary" disabled={create.isPending}>
          Create token
        </button>
      </form>
      {create.data && (
        <div className="stack tight" role="status">
          <Notice tone="warn" action={<CopyButton text={create.data.secret} />}>
            Copy the token for {create.data.token.name} now. It is shown only once.
          </Notice>
          <TextBlock>{create.data.secret}</TextBlock>
        </div>
      )}
    </div>
  );
}

function TokenRow({ token }: { token: ApiToken }): ReactNode {
  const queryClient = useQueryClient();
  const [isAsking, setIsAsking] = useState(false);
  const revoke = useMutation({
    mutationFn: () => read(api.tokens[":id"].$delete({ param: { id: token.id } })),
    onSuccess: () => notify(`Revoked ${token.name}`),
    onSettled: () => queryClient.invalidateQueries(tokensQuery),
  });
  return (
    <tr>
      <th scope="row">
        {token.name} <Badge>{token.role}</Badge> <Badge>{token.audience.toUpperCase()}</Badge>
        <div className="muted small">by {token.created_by}</div>
      </th>
      <td>
        {Date.parse(token.valid_until) > Date.now() ? (
          formatTime(token.valid_until)
        ) : (
          <Badge tone="warn">expired</Badge>
        )}
        <div className="muted small">
          {token.last_used_at ? `used ${formatTime(token.last_used_at)}` : "never used"}
        </div>
      </td>
      <td className="number">
        <button
          type="button"
          disabled={revoke.isPending}
          onClick={() => (isAsking ? revoke.mutate() : setIsAsking(true))}
          onBlur={() => setIsAsking(false)}
        >
          {isAsking ? "Revoke for good?" : "Revoke"}
        </button>
      </td>
    </tr>
  );
}

export default function TokensPanel(): ReactNode {
  return (
    <Panel title="API tokens" flush>
      <NewToken />
      <Loaded query={useQuery(tokensQuery)} what="the tokens">
        {({ tokens }) =>
          tokens.length === 0 ? (
            <Empty title="No tokens">Create one for a CI job, or for an MCP client that cannot sign in.</Empty>
          ) : (
            <Table label="API tokens">
              <thead>
                <tr>
                  <th>Token</th>
                  <th>Valid until</th>
                  <th className="number">Action</th>
                </tr>
              </thead>
              <tbody>
                {tokens.map((token) => (
                  <TokenRow key={token.id} token={token} />
                ))}
              </tbody>
            </Table>
          )
        }
      </Loaded>
    </Panel>
  );
}
