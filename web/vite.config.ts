import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { CONSOLE_PATH } from "../infra/console-hosting.ts";

export default defineConfig({
  base: `${CONSOLE_PATH}/`,
  plugins: [react()],
  // The first versions with CSS nesting, light-dark() and popovers.
  build: { target: ["chrome125", "firefox128", "safari17.5"], modulePreload: { polyfill: false } },
});
