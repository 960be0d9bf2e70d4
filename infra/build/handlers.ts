import { cp } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import { HANDLER_NAMES, type HandlerName } from "../builds.ts";
import { bundle } from "./bundle.ts";
import { oneStartChunk } from "./start-chunk.ts";

/** What a handler reads from the package at run time. */
const SHIPPED_FOLDERS: Partial<Record<HandlerName, string[]>> = { mcp: [".agents/skills"] };

/** Laid out as the package is, so that `PACKAGE_ROOT` holds. The SDK is bundled too: Lambda's copy is slower to load. */
export async function buildHandler(name: HandlerName, folder: string): Promise<void> {
  const entry = join(PACKAGE_ROOT, "functions", name, "index.ts");
  await bundle({
    entryPoints: [entry],
    plugins: [oneStartChunk(entry)],
    outdir: join(folder, "dist"),
    outExtension: { ".js": ".mjs" },
  });
  for (const shipped of SHIPPED_FOLDERS[name] ?? []) {
    await cp(join(PACKAGE_ROOT, shipped), join(folder, shipped), { recursive: true });
  }
}

export async function buildHandlers(directory: string): Promise<void> {
  await Promise.all(HANDLER_NAMES.map((name) => buildHandler(name, join(directory, name))));
}
