# yaml-language-server: $schema=../schemas/extractor.json
agent: ServicesExtract
aliases: [services]
contract: services-extract.md
output_keys: [windows_services, service_items]
identity:
  forms: [service_name, display_name, binary_path, image_path, value]
  normalise: [path]
  short_names: [file_name]
