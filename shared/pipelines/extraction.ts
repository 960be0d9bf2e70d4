import { z } from "zod";
import type { ExtractionDataset } from "../datasets/dataset.ts";
import { assembleExtractionPrompt } from "../extraction/prompt.ts";
import { parseExtractionReply } from "../extraction/reply.ts";
import { scoreExtraction } from "../extraction/score.ts";
import { resolveEndpoint } from "../providers/endpoint.ts";
import { prepareModelCall, requireAgent } from "./model-call.ts";
import type { Pipeline } from "./pipeline.ts";

const SCORER_VERSION = 2;

export const ExtractionOutput = z.object({ items: z.array(z.json()) });

export const extractionPipeline: Pipeline<ExtractionDataset> = {
  steps({ name, extractor }, { config, models, env }) {
    const agent = requireAgent(config, extractor.agent);
    const endpoint = resolveEndpoint(agent, models, env);
    const contextTokens = endpoint.facts.context_tokens;
    return {
      target: {
        endpoint,
        prepare({ case: { id, title }, text }) {
          const prompt = assembleExtractionPrompt({ agent, title, url: id, text, contextTokens });
          return prepareModelCall(endpoint, { prompt, parameters: agent.parameters, dataset: name });
        },
        read({ failure, reply }) {
          if (failure) return { failure };
          const parsed = parseExtractionReply(reply?.text ?? "", extractor, agent.prompt.json_example);
          return "failure" in parsed ? parsed : { output: parsed };
        },
      },
    };
  },

  score({ extractor }, { case: labels, text }, output) {
    return scoreExtraction({ extractor, labels, text, items: ExtractionOutput.parse(output).items });
  },

  input(_dataset, { text_sha256, title }) {
    return { text_sha256, title };
  },

  labels({ extractor }, { expected_count, expected_items, acceptable_items }) {
    const acceptable = acceptable_items.map(({ value }) => value);
    return { scorer: SCORER_VERSION, identity: extractor.identity, expected_count, expected_items, acceptable };
  },
};
