# yaml-language-server: $schema=../node_modules/plumbline/config/schemas/agents.json
# builtin is a set of rules that needs no key. For a model, set OPENAI_API_KEY and change it to openai.
# To change an agent's prompt, copy its file from the package's config/prompts/ into prompts/ here.
defaults:
  provider: builtin
