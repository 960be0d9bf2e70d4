#!/usr/bin/env node
import "./install.js";
import { existsSync } from "node:fs";
import module from "node:module";

module.enableCompileCache();
// A checkout always runs its sources. The package has only the bundle.
const sources = new URL("../cli/main.ts", import.meta.url);
await import(existsSync(sources) ? sources : "../dist/cli.js");
