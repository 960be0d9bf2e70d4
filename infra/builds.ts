import { join } from "node:path";
import { PACKAGE_ROOT } from "../shared/package-root.ts";
import { builtConsoleDir } from "./local/console-build.ts";

/** The folders of `functions/`. */
export const HANDLER_NAMES = ["api", "mcp", "publisher", "scheduler", "worker"] as const;
export type HandlerName = (typeof HANDLER_NAMES)[number];

/** Where the built code is. */
export interface Builds {
  /** Holds a folder for each handler. */
  handlers: string;
  console: string;
}

/** An installed package comes built, so a team's own CDK app needs no bundler. */
export const PACKAGED_BUILDS: Builds = { handlers: join(PACKAGE_ROOT, "dist", "handlers"), console: builtConsoleDir() };
