import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { AccessRole } from "../../../shared/access/caller.ts";
import { accountQuery } from "../session/account.ts";

interface AllowedProps {
  needs: Exclude<AccessRole, "viewer">;
  /** Completes "… needs the admin role". Left out, a lesser role sees nothing here. */
  action?: string;
  children?: ReactNode;
}

/** Says in place of a control why it is missing. The server is what enforces the role. */
export function Allowed({ needs, action, children }: AllowedProps): ReactNode {
  const account = useQuery(accountQuery).data;
  const role = account?.state === "signed_in" ? account.caller.role : "admin";
  if (role === "admin" || role === needs) return children;
  return (
    action && (
      <small className="muted">
        {action} needs the {needs} role, and yours is {role}; ask an admin.
      </small>
    )
  );
}
