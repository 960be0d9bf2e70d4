# yaml-language-server: $schema=schemas/agents.json
# Each file in prompts/ is an agent. This file chooses their models.
defaults:
  provider: builtin

# An entry sets provider, model, parameters or attention for one agent:
#   CmdlineExtract: { provider: openai, model: gpt-4.1-mini, parameters: { temperature: 0 } }
agents: {}
