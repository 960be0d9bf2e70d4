import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { dismiss, notify } from "../ui/toasts.tsx";
import { ApiError } from "./client.ts";

function isWorthRetrying(failures: number, error: Error): boolean {
  return failures < 1 && error instanceof ApiError && (error.status ?? 500) >= 500;
}

/** The notice that is up while the server does not answer. */
let outage: string | null = null;

function reportStale(error: Error): void {
  const message = `This page may be out of date. ${error.message}`;
  if (error instanceof ApiError && error.status === null) outage = message;
  notify(message, "bad");
}

/** Any answer ends an outage. What failed during it is loaded again, and says so if it still fails. */
function recover(): void {
  if (outage === null) return;
  dismiss(outage);
  outage = null;
  void queryClient.invalidateQueries({ predicate: ({ state }) => state.status === "error" });
}

/** A first load that fails is shown in place, by `Loaded`. Every other failure becomes a notice that stays. */
export const queryClient = new QueryClient({
  defaultOptions: {
    // A local server is reachable while the browser is offline, so requests are never held back.
    queries: { staleTime: 5000, retry: isWorthRetrying, retryDelay: 400, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error, query) {
      if (query.state.data !== undefined) reportStale(error);
    },
    onSuccess: recover,
  }),
  mutationCache: new MutationCache({
    onError(error, _variables, _result, mutation) {
      if (!mutation.meta?.showsError) notify(error.message, "bad");
    },
  }),
});
