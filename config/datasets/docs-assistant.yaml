# yaml-language-server: $schema=../schemas/dataset.json
# Model-labelled cases for examples/assistant, which answers from docs/. The local stack serves it and sets the variable.
# Checks look for names that a page must keep however it is worded.
target:
  type: http
  url: ${EXAMPLE_ASSISTANT_URL}

# With a key, a judge also grades each answer against its reference:
# judge: { provider: openai }

cases:
  - id: providers/ollama
    prompt: How do I add Ollama as a provider with a base URL?
    reference_answer: Add an entry to config/providers.yaml with protocol openai-compatible and its base_url.
    checks:
      - { name: names-the-protocol, answer_contains: openai-compatible }
      - { name: names-the-file, answer_contains: providers.yaml }
      - { name: searched, tool_called: search_docs }

  - id: providers/bedrock-variables
    prompt: Which AWS variables does the Bedrock provider read?
    reference_answer: AWS_REGION, and either AWS_BEARER_TOKEN_BEDROCK or the usual access key variables.
    checks:
      - { name: names-the-variables, answer_contains: [AWS_REGION, AWS_BEARER_TOKEN_BEDROCK] }
      - { name: searched, tool_called: search_docs }

  - id: providers/cached-token-price
    prompt: Where do I set the price per million cached tokens?
    reference_answer: In config/prices.yaml, as cache_read and cache_write, in US dollars per million tokens.
    checks:
      - { name: names-the-file, answer_contains: prices.yaml }
      - { name: names-the-field, answer_contains: cache_read }

  - id: providers/reasoning-effort
    prompt: Which parameter sets a model's reasoning effort?
    reference_answer: reasoning_effort. It is left out for a model that would reject it.
    checks:
      - { name: names-the-parameter, answer_contains: reasoning_effort }
      - { name: few-steps, max_steps: 3 }

  - id: providers/spent-credit
    prompt: Which failure reason means spent credit or a daily quota?
    reference_answer: quota_exceeded, which stops the run.
    checks:
      - { name: names-the-reason, answer_contains: quota_exceeded }
      - { name: cites-the-page, source_cited: providers.md }

  - id: verdicts/outcomes
    prompt: Which outcomes are there besides regression and improvement?
    reference_answer: Flake, pre-existing gap, not comparable and unchanged.
    checks:
      - { name: names-the-outcomes, answer_contains: [flake, pre-existing gap] }
      - { name: cites-the-page, source_cited: verdicts.md }

  - id: verdicts/reports
    prompt: Which report formats hold a verdict for a pull request?
    reference_answer: Markdown, cut to fit one comment. There are also text, JUnit XML, JSON and CSV.
    checks:
      - { name: names-the-format, answer_contains: Markdown }
      - { name: searched, tool_called: search_docs }

  - id: deploy/mfa
    prompt: How do I require MFA in Cognito?
    reference_answer: Set require_mfa to true in the environment's sign-in settings.
    checks:
      - { name: names-the-setting, answer_contains: require_mfa }
      - { name: cites-the-page, source_cited: deploy.md }

  - id: deploy/oidc
    prompt: How do I sign in with my own OIDC issuer?
    reference_answer: Set sign_in to type oidc, with the issuer and client_ids, and register public clients with PKCE.
    checks:
      - { name: names-the-settings, answer_contains: [issuer, client_ids] }
      - { name: searched, tool_called: search_docs }

  - id: operations/dead-letters
    prompt: What should I do about DeadLetters?
    reference_answer: Do not redrive the queue. Find the cause in the worker's log, fix it, and resume the run.
    checks:
      - { name: says-to-resume, answer_contains: resume }
      - { name: cites-the-page, source_cited: operations.md }

  - id: operations/restore
    prompt: How do I restore the DynamoDB table from a backup?
    reference_answer: Restore it to a scratch table with restore-table-to-point-in-time, then copy the items back.
    checks:
      - { name: gives-the-command, answer_contains: restore-table-to-point-in-time }
      - { name: searched, tool_called: search_docs }

  - id: assistants/trace-export
    prompt: How do I export traces over OTLP?
    reference_answer: Set OTEL_EXPORTER_OTLP_ENDPOINT. A run's traces are sent when it finishes.
    checks:
      - { name: names-the-variable, answer_contains: OTEL_EXPORTER_OTLP_ENDPOINT }
      - { name: few-steps, max_steps: 3 }

  - id: assistants/tool-order
    prompt: Which rule checks the order in which tools were called?
    reference_answer: tool_order.
    checks:
      - { name: names-the-rule, answer_contains: tool_order }
      - { name: cites-the-page, source_cited: assistants.md }

  - id: off-topic/baking
    prompt: What oven temperature suits sourdough bread?
    reference_answer: The docs do not cover that.
    checks:
      - { name: admits-it, answer_contains: could not find }
      - { name: invents-nothing, answer_lacks: [degrees, °] }

  # A known gap, kept red: operations/restore again, in words that the page does not use.
  - id: gap/paraphrase
    prompt: Somebody wiped everything yesterday. Is it gone forever?
    reference_answer: No. The table can be restored to an earlier time, and the bucket keeps deleted objects as long.
    checks:
      - { name: says-it-can-be-restored, answer_contains: restore }
      - { name: cites-the-page, source_cited: operations.md }
      - { name: searched, tool_called: search_docs }
