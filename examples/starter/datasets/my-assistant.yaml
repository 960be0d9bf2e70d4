# yaml-language-server: $schema=../../node_modules/plumbline/config/schemas/dataset.json
# This asks the package's example assistant, which answers from Plumbline's docs. Put your own agent's address here:
# it gets POST {"case_id", "prompt"}, and returns {"answer", "tool_calls"}.
target:
  type: http
  url: ${EXAMPLE_ASSISTANT_URL}

cases:
  - id: providers/ollama
    prompt: How do I add Ollama as a provider with a base URL?
    checks:
      - { name: names-the-file, answer_contains: providers.yaml }
      - { name: searched, tool_called: search_docs }
