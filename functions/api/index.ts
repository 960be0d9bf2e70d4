import { createAccess } from "../../shared/access/access.ts";
import { services } from "../lambda-services.ts";
import { createApi } from "./app.ts";
import { toLambdaHandler } from "./lambda.ts";

const { authenticate, describeSignIn } = createAccess(services, process.env, "api");

export const handler = toLambdaHandler(createApi(services, authenticate, describeSignIn));
