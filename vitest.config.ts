import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    setupFiles: ["tests/support/setup.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Most of the suite waits on queues and loopback servers, so one worker per core would leave cores idle.
    maxWorkers: 4,
    // Loading the source again for each file would cost more than most files' tests.
    isolate: false,
    unstubEnvs: true,
  },
});
