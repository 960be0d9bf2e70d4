import { defineConfig } from "vitest/config";
import usual from "../vitest.config.ts";

/** These write the checkout's dist/ and cdk.out/, so they run alone, after the rest. */
const BUILD_TESTS = ["tests/aws/*.slow.ts", "tests/package/*.slow.ts"];

/** Fault injection, simulations, bundled handlers, the console's secondary pages and long command sequences. */
export default defineConfig({
  test: {
    projects: [
      { test: { ...usual.test, name: "slow", include: ["tests/**/*.slow.ts"], exclude: BUILD_TESTS } },
      {
        test: {
          ...usual.test,
          name: "build",
          include: BUILD_TESTS,
          testTimeout: 600_000,
          hookTimeout: 600_000,
          maxWorkers: 1,
          isolate: true,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
