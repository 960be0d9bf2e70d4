import type { Protocol } from "../../models/exchange.ts";
import { anthropic } from "./anthropic.ts";
import { bedrock } from "./bedrock.ts";
import { builtin } from "./builtin.ts";
import { openAi, openAiCompatible } from "./openai.ts";
import type { ModelProtocol } from "./protocol.ts";

export const MODEL_PROTOCOLS: Record<Exclude<Protocol, "http-target">, ModelProtocol> = {
  builtin,
  openai: openAi,
  "openai-compatible": openAiCompatible,
  anthropic,
  bedrock,
};
