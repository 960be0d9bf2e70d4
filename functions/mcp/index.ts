import { createAccess } from "../../shared/access/access.ts";
import { services } from "../lambda-services.ts";
import { toLambdaHandler } from "./lambda.ts";
import { createProtectedMcp } from "./protected.ts";

export const handler = toLambdaHandler(createProtectedMcp(services, createAccess(services, process.env, "mcp")));
