# yaml-language-server: $schema=../schemas/extractor.json
agent: ScheduledTasksExtract
aliases: [scheduledtasks, schtasks]
contract: scheduled-tasks-extract.md
output_keys: [scheduled_tasks]
identity:
  forms: ['{task_path}\{task_name}', task_path, task_name, store_path, value]
  normalise: [path]
  short_names: [file_name]
  parts: { separator: '\', within: 400 }
layout:
  identity_fields: [task_name, task_path, store_path]
