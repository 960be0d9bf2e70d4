import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { versionQuery } from "../config/queries.ts";

function Revision({ version }: { version: number }): ReactNode {
  const { data, error } = useQuery({ ...versionQuery(String(version)), staleTime: Number.POSITIVE_INFINITY });
  const target = data?.http_target;
  const name = target && [`revision ${target.revision}`, target.model].filter(Boolean).join(" · ");
  return <span title={name || error?.message}>{name || (error ? "revision failed to load" : "HTTP target")}</span>;
}

interface ModelNameProps {
  provider?: string;
  model: string;
  version: number | null;
}

/** What answered. The versions of an HTTP target differ by their revision, which says more than its model does. */
export function ModelName({ provider, model, version }: ModelNameProps): ReactNode {
  if (provider === "http" && version !== null) return <Revision version={version} />;
  const name = [model, provider].filter(Boolean).join(" · ");
  return <span title={name}>{name}</span>;
}
