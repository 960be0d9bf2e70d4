# yaml-language-server: $schema=../schemas/extractor.json
agent: NetworkIndicatorExtract
aliases: [network, networkindicators]
contract: network-indicator-extract.md
output_keys: [network_indicators]
identity:
  forms: [value, indicator]
  normalise: [defanged]
