# yaml-language-server: $schema=../schemas/extractor.json
agent: RegistryExtract
aliases: [registry]
contract: registry-extract.md
output_keys: [registry_artifacts]
identity:
  # A label may name the key alone, or the key and the value's name.
  forms:
    - '{key}\{value_name}'
    - key
    - '{registry_hive}\{registry_key_path}\{registry_value_name}'
    - '{registry_hive}\{registry_key_path}'
    - '{registry_key_path}\{registry_value_name}'
    - registry_key_path
    - '{value}\{value_name}'
    - value
  normalise: [path, registry_hives]
  # Commands and tables give the value's name apart from its key.
  parts: { separator: '\', within: 400 }
