import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../api/client.ts";
import { Allowed } from "../ui/allowed.tsx";
import { ConfigChanges } from "../ui/config-changes.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { notify } from "../ui/toasts.tsx";
import { diffQuery } from "./queries.ts";

interface ActivateProps {
  version: number;
  active: number;
}

function Confirmation({ version, active, onClose }: ActivateProps & { onClose(): void }): ReactNode {
  const client = useQueryClient();
  const diff = useQuery(diffQuery(String(active), version));
  const activate = useMutation({
    mutationFn: () => api.config.versions[":id"].activate.$post({ param: { id: String(version) } }),
    meta: { showsError: true },
    onSuccess: () => {
      notify(`v${version} is now active`);
      return client.invalidateQueries();
    },
  });
  return (
    <Dialog title={`Make v${version} active?`} onClose={onClose}>
      <Form saving={activate} submit={`Make v${version} active`}>
        <p>
          Everyone's launches and the nightly run will start from v{version} in place of v{active}, with these changes.
        </p>
        <Loaded query={diff} what="the changes">
          {({ changes }) => (
            <div className="panel">
              <ConfigChanges changes={changes} />
            </div>
          )}
        </Loaded>
      </Form>
    </Dialog>
  );
}

export function Activate(props: ActivateProps): ReactNode {
  const [isAsking, setIsAsking] = useState(false);
  return (
    <Allowed needs="admin" action="Making a version active">
      <button type="button" aria-haspopup="dialog" onClick={() => setIsAsking(true)}>
        Make active
      </button>
      {isAsking && <Confirmation {...props} onClose={() => setIsAsking(false)} />}
    </Allowed>
  );
}
