import { createServices, type Log, type Services } from "../shared/services.ts";
import { loadLogger } from "./libraries.cjs";

let logger: Log | undefined;

/** Only faults are logged, so most instances never load the logger. */
function logError(message: string, error: Error): void {
  logger ??= new (loadLogger())();
  logger.error(message, error);
}

export const services: Services = createServices(process.env, { error: logError });
