import { download } from "../api/download.ts";

export function saveText(text: string, filename: string): Promise<void> {
  return download(Promise.resolve(new Response(text)), filename);
}
