import { join } from "node:path";

export function getDatabasePath(directory: string): string {
  return join(directory, "stack-v1.sqlite");
}
