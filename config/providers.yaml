# yaml-language-server: $schema=schemas/providers.json
# Where models are called. An entry names the variable that holds a key, never the key itself.
# The fields are described in docs/providers.md.

builtin:
  protocol: builtin
  default_model: strict
  local: true

openai:
  protocol: openai
  base_url: https://api.openai.com/v1
  base_url_env: OPENAI_BASE_URL
  api_key_env: OPENAI_API_KEY
  default_model: gpt-6-luna

anthropic:
  protocol: anthropic
  base_url: https://api.anthropic.com
  base_url_env: ANTHROPIC_BASE_URL
  api_key_env: ANTHROPIC_API_KEY
  default_model: claude-haiku-5-5

# Without a Bedrock API key, calls are signed with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Set AWS_REGION.
bedrock:
  protocol: bedrock
  base_url_env: AWS_ENDPOINT_URL_BEDROCK_RUNTIME
  api_key_env: AWS_BEARER_TOKEN_BEDROCK
  default_model: global.anthropic.claude-haiku-5-5

# Name the loaded model with --model. The key is needed only if the server asks for one.
lmstudio:
  protocol: openai-compatible
  base_url: http://127.0.0.1:1234/v1
  base_url_env: LMSTUDIO_BASE_URL
  api_key_env: LMSTUDIO_API_KEY
  local: true

# Any other server that speaks Chat Completions, under a name of your choice:
#
# gateway:
#   protocol: openai-compatible
#   base_url: https://llm.example.com/v1
#   api_key_env: GATEWAY_API_KEY
#   default_model: llama-3.3-70b
#   timeout_seconds: 120
#   limits: { requests_per_minute: 300, tokens_per_minute: 200000 }
#   model_limits:
#     llama-3.1-8b: { concurrency: 4 }
