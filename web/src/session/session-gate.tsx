import "./session.css";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import type { OAuthClient } from "../../../shared/access/sign-in.ts";
import { Page } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { accountQuery } from "./account.ts";
import { onSessionEnd, signIn, signOut } from "./session.ts";

function SignInButton({ client }: { client: OAuthClient }): ReactNode {
  return (
    <button type="button" className="primary" onClick={() => signIn(client)}>
      Sign in
    </button>
  );
}

/** The page stays, so that an unsaved edit can be copied first. */
function SessionEndNotice({ client }: { client: OAuthClient }): ReactNode {
  const [hasEnded, setHasEnded] = useState(false);
  useEffect(() => onSessionEnd(() => setHasEnded(true)), []);
  if (!hasEnded) return null;
  return (
    <aside className="session-end padded" aria-label="Session">
      <Notice tone="bad" action={<SignInButton client={client} />}>
        Your session has ended. Signing in reloads this page.
      </Notice>
    </aside>
  );
}

function SignInPage({ client, reason }: { client: OAuthClient; reason?: string }): ReactNode {
  return (
    <Page title="Sign in">
      {reason ? <Notice tone="bad">{reason}</Notice> : <p>This Plumbline is private.</p>}
      <div className="row">
        <SignInButton client={client} />
        {reason && (
          <button type="button" onClick={() => signOut(client)}>
            Sign out
          </button>
        )}
      </div>
    </Page>
  );
}

/** Shows the console to whoever is signed in, and to anyone on the local server. */
export function SessionGate({ children }: { children: ReactNode }): ReactNode {
  const query = useQuery(accountQuery);
  const account = query.data;
  if (account?.state === "local") return children;
  if (account?.state === "signed_in") {
    return (
      <>
        <SessionEndNotice client={account.client} />
        {children}
      </>
    );
  }
  return (
    <main className="sign-in">
      <Loaded query={query} what="Plumbline">
        {() => account && <SignInPage {...account} />}
      </Loaded>
    </main>
  );
}
