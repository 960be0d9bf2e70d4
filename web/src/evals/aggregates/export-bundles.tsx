import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { ApiError, api, read } from "../../api/client.ts";
import { countOf } from "../../format.ts";
import { Icon } from "../../ui/icon.tsx";
import { notify } from "../../ui/toasts.tsx";

const SIZES = [
  { slim: true, name: "Slim", meaning: "each long text once" },
  { slim: false, name: "Full", meaning: "every field in place" },
];

/** The server holds each request for a while, so asking again at once is no busy loop. */
async function downloadZip(subagent: string, config_version: number, slim: boolean): Promise<void> {
  const query = { subagent, config_version: String(config_version), slim: String(slim) };
  const job = await read(api.evals["export-link"].$get({ query }));
  if (job.state === "pending") return downloadZip(subagent, config_version, slim);
  if (!job.download_url) throw new ApiError(`The export failed. ${job.error}`, null);
  // The address is signed, and on another origin, which the page may follow but not fetch.
  Object.assign(document.createElement("a"), { href: job.download_url }).click();
  notify(`Exported ${countOf(job.bundles ?? 0, "bundle")} of v${config_version}`);
}

export function ExportBundles({ dataset, version }: { dataset: string; version: number }): ReactNode {
  const menuId = useId();
  const zip = useMutation({ mutationFn: (slim: boolean) => downloadZip(dataset, version, slim) });
  return (
    <>
      <button
        type="button"
        popoverTarget={menuId}
        disabled={zip.isPending}
        title="Right-click for the full set"
        onContextMenu={(event) => {
          event.preventDefault();
          if (!zip.isPending) zip.mutate(false);
        }}
      >
        <Icon name="download" />
        {zip.isPending ? "Exporting…" : "Bundles"}
      </button>
      <div id={menuId} popover="auto" className="menu">
        {SIZES.map(({ slim, name, meaning }) => (
          <button key={name} type="button" popoverTarget={menuId} onClick={() => zip.mutate(slim)}>
            {name} <small className="muted">{meaning}</small>
          </button>
        ))}
      </div>
    </>
  );
}
