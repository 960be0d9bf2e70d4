import { accessToken } from "./session.ts";

/** What every request and download carries to say who is asking. */
export async function authHeaders(): Promise<Record<string, string>> {
  const token = await accessToken();
  return token ? { Authorization: `Bearer ${token}` } : {};
}
