import { enableCompileCache } from "node:module";
import * as fc from "fast-check";

fc.configureGlobal({ seed: 20270104, numRuns: 200 });

// A developer's own keys and endpoints must never be used by a test.
for (const name of Object.keys(process.env)) {
  if (/^(AWS|OPENAI|ANTHROPIC|LMSTUDIO|OTEL|PLUMBLINE)_/.test(name)) delete process.env[name];
}
process.env.AWS_EC2_METADATA_DISABLED = "true";

// Each embedded stack loads its emulators in a new thread, which takes its cache from this one.
enableCompileCache();
