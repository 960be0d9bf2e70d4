import { services } from "../lambda-services.ts";
import { createPublisher } from "./handler.ts";

export const handler = createPublisher(services);
