import { readFile } from "node:fs/promises";
import { builtinModules } from "node:module";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";

/** Some dependencies are CommonJS, and call `require`. */
const REQUIRE_BANNER =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';

const FOR_NODE: BuildOptions = {
  absWorkingDir: PACKAGE_ROOT,
  bundle: true,
  platform: "node",
  target: "node26",
  // The SDK's ES modules can be cut down to the commands that we send.
  mainFields: ["module", "main"],
  // Names stay, so that a logged stack trace can be read.
  minifySyntax: true,
  minifyWhitespace: true,
  logLevel: "error",
};

/** Changes that keep a file's meaning, and let esbuild leave out code that nothing uses. */
const TRIMS: { filter: RegExp; loader: "js" | "ts"; rewrite(source: string): string }[] = [
  // Through `{ z }`, all of zod counts as used.
  {
    filter: /\.ts$/,
    loader: "ts",
    rewrite: (source) => source.replace(/^import \{ z \} from "zod"/m, 'import * as z from "zod"'),
  },
  // Where a library imports it that way, its translations are half its size.
  {
    filter: /zod.v4.locales.index\.js$/,
    loader: "js",
    rewrite: () => 'export { default as en } from "./en.js";',
  },
  // The SDK describes every operation as plain data, whose computed keys esbuild takes for side effects.
  {
    filter: /@aws-sdk.client-.+schemas_0\.js$/,
    loader: "js",
    rewrite: (source) =>
      source.replaceAll(/^((?:export )?var \S+ = )(\[[^;]*\]);$/gm, "$1/* @__PURE__ */ (() => $2)();"),
  },
];

const trimUnused: Plugin = {
  name: "trim-unused",
  setup({ onLoad }) {
    for (const { filter, loader, rewrite } of TRIMS) {
      onLoad({ filter }, async ({ path }) => ({ loader, contents: rewrite(await readFile(path, "utf8")) }));
    }
  },
};

/** Each export is marked pure, so that only those in use are read, and a module with none in use is never loaded. */
function standInFor(builtin: string): string {
  const exports = Object.keys(process.getBuiltinModule(builtin) ?? {}).map(
    (name) => `const $${name} = /* @__PURE__ */ (() => builtin.${name})(); export { $${name} as ${name} };`,
  );
  const load = `const builtin = /* @__PURE__ */ process.getBuiltinModule("${builtin}"); export default builtin;`;
  return [load, ...exports].join("\n");
}

/** Importing one of Node's modules as an ES module loads all that it could offer: for `node:http`, a whole client. */
const lazyBuiltins: Plugin = {
  name: "lazy-builtins",
  setup({ onResolve, onLoad }) {
    const filter = new RegExp(`^(node:)?(${builtinModules.join("|")})$`);
    onResolve({ filter }, ({ path, kind }) => (kind === "import-statement" ? { path, namespace: "builtin" } : null));
    onLoad({ filter, namespace: "builtin" }, ({ path }) => ({ contents: standInFor(path) }));
  },
};

/** What a `libraries.cjs` requires on demand gets a file of its own, which is then not even parsed until needed. */
function lazyLibraries(found: Record<string, string>): Plugin {
  return {
    name: "lazy-libraries",
    setup({ onResolve }) {
      onResolve({ filter: /^[^.]/ }, ({ path, importer }) => {
        if (!importer.endsWith("libraries.cjs")) return null;
        const name = path.replaceAll(/\W/g, "-");
        found[name] = path;
        return { path: `./${name}.cjs`, external: true };
      });
    },
  };
}

/** Bundles with code splitting, which keeps dynamic imports lazy. `outdir` must be one folder below a package's root. */
export async function bundle(
  options: Pick<BuildOptions, "entryPoints" | "outExtension" | "external" | "plugins"> & { outdir: string },
): Promise<void> {
  const libraries: Record<string, string> = {};
  await build({
    ...FOR_NODE,
    ...options,
    format: "esm",
    splitting: true,
    banner: { js: REQUIRE_BANNER },
    plugins: [...(options.plugins ?? []), trimUnused, lazyBuiltins, lazyLibraries(libraries)],
  });
  const outExtension = { ".js": ".cjs" };
  await build({ ...FOR_NODE, entryPoints: libraries, outdir: options.outdir, outExtension, format: "cjs" });
}
