# yaml-language-server: $schema=schemas/models.json
# What each model accepts, keyed provider/model. A model that is not listed still runs, by the rules of its family.
# The fields are described in docs/providers.md.

openai/gpt-6.3-astra: { context_tokens: 1050000, max_output_tokens: 128000 }
openai/gpt-6-astra: { context_tokens: 1050000, max_output_tokens: 128000 }
openai/gpt-6-sol: { context_tokens: 1050000, max_output_tokens: 128000 }
openai/gpt-6-luna: { context_tokens: 1050000, max_output_tokens: 128000 }
openai/gpt-5.6-luna: { context_tokens: 1050000, max_output_tokens: 128000 }
openai/gpt-4.1: { context_tokens: 1047576, max_output_tokens: 32768 }
openai/gpt-4.1-mini: { context_tokens: 1047576, max_output_tokens: 32768 }
openai/gpt-4.1-nano: { context_tokens: 1047576, max_output_tokens: 32768 }
openai/gpt-4o: { context_tokens: 128000, max_output_tokens: 16384 }
openai/gpt-4o-2024-05-13: { context_tokens: 128000, max_output_tokens: 4096 }
openai/gpt-4o-mini: { context_tokens: 128000, max_output_tokens: 16384 }

anthropic/claude-fable-5-1: { context_tokens: 1000000, max_output_tokens: 128000 }
anthropic/claude-opus-5-5: { context_tokens: 1000000, max_output_tokens: 128000 }
anthropic/claude-opus-5: { context_tokens: 1000000, max_output_tokens: 128000 }
anthropic/claude-sonnet-5-5: { context_tokens: 1000000, max_output_tokens: 128000 }
anthropic/claude-sonnet-5: { context_tokens: 1000000, max_output_tokens: 128000 }
anthropic/claude-haiku-5-5: { context_tokens: 1000000, max_output_tokens: 128000 }
anthropic/claude-haiku-4-5: { context_tokens: 200000, max_output_tokens: 64000 }

bedrock/anthropic.claude-haiku-5-5: { context_tokens: 1000000, max_output_tokens: 128000 }
bedrock/anthropic.claude-haiku-4-5: { context_tokens: 200000, max_output_tokens: 64000 }

# Give a local model the context that it is loaded with, and a longer prompt fails instead of being cut silently:
#
# lmstudio/qwen3-8b: { context_tokens: 32768 }
