import { useQuery } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { Badge } from "../ui/badge.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorBoundary } from "../ui/error-boundary.tsx";
import { Loading } from "../ui/states.tsx";
import { accountQuery } from "./account.ts";
import { signOut } from "./session.ts";

const TokensPanel = lazy(() => import("./tokens-panel.tsx"));

const POWERS = {
  viewer: "You can read results and plan runs.",
  operator: "You can read results, and launch and stop runs.",
  admin: "You can do everything, which includes changing config and making API tokens.",
};

export function AccountMenu(): ReactNode {
  const account = useQuery(accountQuery).data;
  const [isOpen, setIsOpen] = useState(false);
  if (account?.state !== "signed_in") return null;
  const { caller, client } = account;
  return (
    <>
      <button type="button" className="quiet" aria-haspopup="dialog" onClick={() => setIsOpen(true)}>
        <span className="account-name truncate">{caller.id}</span>
        <Badge>{caller.role}</Badge>
      </button>
      {isOpen && (
        <Dialog
          title="Account"
          onClose={() => setIsOpen(false)}
          actions={
            <button type="button" onClick={() => signOut(client)}>
              Sign out
            </button>
          }
        >
          <p>
            Signed in as <strong>{caller.id}</strong>. {POWERS[caller.role]}
          </p>
          {caller.role === "admin" && (
            <ErrorBoundary>
              <Suspense fallback={<Loading what="the tokens" />}>
                <TokensPanel />
              </Suspense>
            </ErrorBoundary>
          )}
        </Dialog>
      )}
    </>
  );
}
