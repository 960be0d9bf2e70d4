# yaml-language-server: $schema=schemas/prices.json
# List prices in US dollars per million tokens, keyed provider/model, as published in late 2026. Check them against
# your own bill. A model that is not listed still runs, with its cost shown as unknown.
# Bedrock's are from public price tables, not from AWS itself.
# A dated snapshot or a Bedrock region prefix uses the entry without it, unless it has one of its own.

openai/gpt-6.3-astra:
  { input: 8, cache_read: 0.4, cache_write: 10, output: 40,
    long_input: { above_tokens: 272000, input: 16, cache_read: 0.8, cache_write: 20, output: 60 } }
openai/gpt-6-astra:
  { input: 10, cache_read: 1, cache_write: 12.5, output: 50,
    long_input: { above_tokens: 272000, input: 20, cache_read: 2, cache_write: 25, output: 75 } }
openai/gpt-6-sol:
  { input: 2, cache_read: 0.2, cache_write: 2.5, output: 10,
    long_input: { above_tokens: 272000, input: 4, cache_read: 0.4, cache_write: 5, output: 15 } }
openai/gpt-6-luna:
  { input: 0.1, cache_read: 0.01, cache_write: 0.125, output: 0.5,
    long_input: { above_tokens: 272000, input: 0.2, cache_read: 0.02, cache_write: 0.25, output: 0.75 } }
openai/gpt-5.6-terra:
  { input: 2, cache_read: 0.2, cache_write: 2.5, output: 12,
    long_input: { above_tokens: 272000, input: 4, cache_read: 0.4, cache_write: 5, output: 18 } }
openai/gpt-5.6-luna:
  { input: 0.2, cache_read: 0.02, cache_write: 0.25, output: 1.2,
    long_input: { above_tokens: 272000, input: 0.4, cache_read: 0.04, cache_write: 0.5, output: 1.8 } }
openai/gpt-5.5:
  { input: 5, cache_read: 0.5, output: 30,
    long_input: { above_tokens: 272000, input: 10, cache_read: 1, output: 45 } }
openai/gpt-5.4:
  { input: 2.5, cache_read: 0.25, output: 15,
    long_input: { above_tokens: 272000, input: 5, cache_read: 0.5, output: 22.5 } }
openai/gpt-5.4-mini: { input: 0.75, cache_read: 0.075, output: 4.5 }
openai/gpt-5.4-nano: { input: 0.2, cache_read: 0.02, output: 1.25 }
openai/gpt-5.2: { input: 1.75, cache_read: 0.175, output: 14 }
openai/gpt-5.1: { input: 1.25, cache_read: 0.125, output: 10 }
openai/gpt-5: { input: 1.25, cache_read: 0.125, output: 10 }
openai/gpt-5-mini: { input: 0.25, cache_read: 0.025, output: 2 }
openai/gpt-5-nano: { input: 0.05, cache_read: 0.005, output: 0.4 }
openai/gpt-4.1: { input: 2, cache_read: 0.5, output: 8 }
openai/gpt-4.1-mini: { input: 0.4, cache_read: 0.1, output: 1.6 }
openai/gpt-4.1-nano: { input: 0.1, cache_read: 0.025, output: 0.4 }
openai/gpt-4o: { input: 2.5, cache_read: 1.25, output: 10 }
openai/gpt-4o-2024-05-13: { input: 5, output: 15 }
openai/gpt-4o-mini: { input: 0.15, cache_read: 0.075, output: 0.6 }
openai/o3: { input: 2, cache_read: 0.5, output: 8 }
openai/o4-mini: { input: 1.1, cache_read: 0.275, output: 4.4 }

anthropic/claude-fable-5-1: { input: 10, cache_read: 0.25, cache_write: 12.5, output: 50 }
anthropic/claude-fable-5: { input: 10, cache_read: 1, cache_write: 12.5, output: 50 }
anthropic/claude-opus-5-5: { input: 4, cache_read: 0.2, cache_write: 5, output: 20 }
anthropic/claude-opus-5: { input: 5, cache_read: 0.5, cache_write: 6.25, output: 25 }
anthropic/claude-opus-4-8: { input: 5, cache_read: 0.5, cache_write: 6.25, output: 25 }
anthropic/claude-opus-4-7: { input: 5, cache_read: 0.5, cache_write: 6.25, output: 25 }
anthropic/claude-opus-4-6: { input: 5, cache_read: 0.5, cache_write: 6.25, output: 25 }
anthropic/claude-opus-4-5: { input: 5, cache_read: 0.5, cache_write: 6.25, output: 25 }
# Sources give 0.1 or 0.2 for this model's cache reads; this is the higher.
anthropic/claude-sonnet-5-5: { input: 2, cache_read: 0.2, cache_write: 2.5, output: 10 }
anthropic/claude-sonnet-5: { input: 2, cache_read: 0.2, cache_write: 2.5, output: 10 }
anthropic/claude-sonnet-4-6: { input: 3, cache_read: 0.3, cache_write: 3.75, output: 15 }
anthropic/claude-sonnet-4-5: { input: 3, cache_read: 0.3, cache_write: 3.75, output: 15 }
anthropic/claude-haiku-5-5:
  { input: 0.1, cache_read: 0.01, cache_write: 0.125, output: 0.5,
    long_input: { above_tokens: 100000, input: 0.5, cache_read: 0.05, cache_write: 0.625, output: 2.5 } }
anthropic/claude-haiku-4-5: { input: 1, cache_read: 0.1, cache_write: 1.25, output: 5 }

# Claude costs a tenth more in one region or geography than through a global profile.
bedrock/global.anthropic.claude-opus-4-5: { input: 5, cache_read: 0.5, cache_write: 6.25, output: 25 }
bedrock/anthropic.claude-opus-4-5: { input: 5.5, cache_read: 0.55, cache_write: 6.875, output: 27.5 }
bedrock/global.anthropic.claude-sonnet-4-5: { input: 3, cache_read: 0.3, cache_write: 3.75, output: 15 }
bedrock/anthropic.claude-sonnet-4-5: { input: 3.3, cache_read: 0.33, cache_write: 4.125, output: 16.5 }
bedrock/global.anthropic.claude-sonnet-4-6: { input: 3, cache_read: 0.3, cache_write: 3.75, output: 15 }
bedrock/global.anthropic.claude-haiku-5-5:
  { input: 0.1, cache_read: 0.01, cache_write: 0.125, output: 0.5,
    long_input: { above_tokens: 100000, input: 0.5, cache_read: 0.05, cache_write: 0.625, output: 2.5 } }
bedrock/global.anthropic.claude-haiku-4-5: { input: 1, cache_read: 0.1, cache_write: 1.25, output: 5 }
bedrock/anthropic.claude-haiku-4-5: { input: 1.1, cache_read: 0.11, cache_write: 1.375, output: 5.5 }
bedrock/amazon.nova-pro: { input: 0.8, output: 3.2 }
bedrock/amazon.nova-lite: { input: 0.06, output: 0.24 }
bedrock/amazon.nova-micro: { input: 0.035, output: 0.14 }
