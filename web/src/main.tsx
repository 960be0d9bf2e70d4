import "./styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { CONSOLE_PATH } from "../../infra/console-hosting.ts";
import { queryClient } from "./api/query-client.ts";
import { App } from "./app.tsx";
import { SessionGate } from "./session/session-gate.tsx";
import { Toasts } from "./ui/toasts.tsx";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <Router base={CONSOLE_PATH}>
        <SessionGate>
          <App />
        </SessionGate>
        <Toasts />
      </Router>
    </QueryClientProvider>
  </StrictMode>,
);
