# yaml-language-server: $schema=../schemas/extractor.json
agent: ProcTreeExtract
aliases: [proctree, proc_tree, process_trees]
contract: proctree-extract.md
output_keys: [process_lineage, process_trees]
identity:
  forms: ["{parent} -> {child}", "{parent_image} -> {child_image}", value]
  normalise: [arrows]
  # Prose names the two processes apart, and often without the extension.
  parts: { separator: "->", optional_suffix: .exe }
layout:
  attention:
    section: proc_tree_attention_snippets_section
    patterns:
      [spawn, launched, parent, child process, process tree, process chain, created a process, executed by, started by,
       ' -> ', →, └]
