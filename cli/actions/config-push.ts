import { existsSync } from "node:fs";
import { baselinePath } from "../../shared/baselines/file.ts";
import type { Published } from "../../shared/catalog/publish.ts";
import type { Publication } from "../../shared/config/catalog.ts";
import { readDatasetFiles } from "../../shared/config-files/dataset-files.ts";
import { loadConfig } from "../../shared/config-files/load.ts";
import { readPackedBaseline } from "../baseline-file.ts";
import { read } from "../client.ts";
import { connect } from "../connection.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { notify, print } from "../output.ts";
import { sendUploads, splitText, uploadMissing } from "./config-upload.ts";
import { counted } from "./dataset-edit.ts";

function describe(published: Published, uploaded: number): string[] {
  const { changed, source_version, active_version, changed_datasets, removed_datasets } = published;
  const held = `Version ${active_version} stays active, until the folder's agents change or you activate another.`;
  return [
    changed
      ? `Published version ${source_version}, and uploaded ${counted(uploaded, "text")}.`
      : `The server already has this config, as version ${source_version}.`,
    ...(changed_datasets.length > 0 ? [`Datasets changed: ${changed_datasets.join(", ")}.`] : []),
    ...(removed_datasets.length > 0
      ? [`Datasets removed, with their history kept: ${removed_datasets.join(", ")}.`]
      : []),
    ...(active_version === source_version ? [] : [held]),
  ];
}

export async function push(options: GlobalOptions): Promise<ExitCode> {
  // Everything is read before anything is sent, so that a fault in any file changes nothing.
  // The folder must exist: from the wrong directory, the package's config would replace the team's.
  const loaded = await loadConfig(options.config);
  const publication: Publication = { catalog: loaded.catalog, files: readDatasetFiles(options.config, loaded) };
  const path = baselinePath(options.data);
  const packed = existsSync(path) ? readPackedBaseline(path) : null;

  await using connection = await connect(options);
  const { api, sharesConfig } = connection;
  if (!sharesConfig) for (const warning of loaded.warnings) notify(`warning: ${warning}`);
  const uploaded_texts = await uploadMissing(api, loaded.texts);
  const parts = splitText(JSON.stringify(publication));
  await sendUploads(api, parts);
  const published = await read(api.config.push.$post({ json: { parts: parts.map(({ sha256 }) => sha256) } }));
  const baseline = packed ? await read(api.baseline.$put({ json: { baseline: packed } })) : null;

  const baselineNews = baseline?.changed ? `Published ${path}.` : "The baseline is as it was.";
  print(options, { ...published, uploaded_texts, baseline }, () =>
    [...describe(published, uploaded_texts), baselineNews].join("\n"),
  );
  return ExitCode.done;
}
