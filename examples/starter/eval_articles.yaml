# yaml-language-server: $schema=../node_modules/plumbline/config/schemas/eval_articles.json
# Two invented, model-labelled reports. Add your own with `plumbline dataset add`, and remove these.
subagents:
  cmdline:
    - url: https://reports.example.org/starter/discovery
      expected_count: 2
    - url: https://reports.example.org/starter/advisory
      expected_count: 0
