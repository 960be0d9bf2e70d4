import { services } from "../lambda-services.ts";
import { createScheduler } from "./handler.ts";

export const handler = createScheduler(services);
