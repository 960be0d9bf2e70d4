import { z } from "zod";
import { parseInput } from "../errors.ts";
import { parseJson } from "../extraction/json.ts";
import type { Protocol, WireRequest } from "../models/exchange.ts";
import type { AssembledPrompt, Message, Parameters } from "../models/model.ts";
import { acceptedParameters } from "../models/parameters.ts";
import type { Endpoint } from "./endpoint.ts";
import { MODEL_PROTOCOLS } from "./protocols/index.ts";
import { toMessages } from "./protocols/protocol.ts";

const TargetMessages = z.object({ prompt: z.string() }).transform(({ prompt }) => toMessages([], [prompt]));

/** The same input always gives the same bytes, which is what reuse, batch files and replay rest on. */
export function buildRequest(
  { protocol, model, facts, url }: Endpoint,
  { prompt, parameters: wanted, dataset }: { prompt: AssembledPrompt; parameters: Parameters; dataset: string },
): { request: WireRequest; maxOutputTokens: number } {
  if (protocol === "http-target") throw new TypeError("An HTTP target takes a case, not a model's prompt");
  const { headers, buildBody } = MODEL_PROTOCOLS[protocol];
  const parameters = acceptedParameters(model, facts, wanted);
  const body = JSON.stringify(buildBody({ model, prompt, parameters, dataset }));
  return { request: { url, headers: { ...headers }, body }, maxOutputTokens: parameters.max_output_tokens };
}

/** The messages of a stored request. Throws BadInputError when the body is not one of this protocol. */
export function readMessages(protocol: Protocol, body: string): Message[] {
  const schema = protocol === "http-target" ? TargetMessages : MODEL_PROTOCOLS[protocol].messages;
  return parseInput(schema, parseJson(body), `${protocol} request body`);
}
