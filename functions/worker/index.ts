import { services } from "../lambda-services.ts";
import { createWorker } from "./handler.ts";

export const handler = createWorker(services);
