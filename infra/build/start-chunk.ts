import { join } from "node:path";
import type { Plugin } from "esbuild";

/**
 * esbuild makes a chunk for each set of lazy imports that share some code, which left a handler reading 40 files to
 * start. When each lazy import also imports the entry, all that the entry needs is shared by all, and is one chunk.
 * It passes on named exports only, which is all that our modules and the SDK's have.
 */
export function oneStartChunk(entryPath: string): Plugin {
  const namespace = "lazy";
  return {
    name: "one-start-chunk",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^(\.|@aws-sdk\/)/ }, ({ path, kind, resolveDir }) => {
        if (kind !== "dynamic-import") return null;
        return { path: path.startsWith(".") ? join(resolveDir, path) : path, namespace, pluginData: resolveDir };
      });
      onLoad({ filter: /./, namespace }, ({ path, pluginData: resolveDir }) => ({
        contents: `import ${JSON.stringify(entryPath)}; export * from ${JSON.stringify(path)};`,
        resolveDir,
      }));
    },
  };
}
