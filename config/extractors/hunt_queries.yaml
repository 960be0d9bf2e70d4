# yaml-language-server: $schema=../schemas/extractor.json
agent: HuntQueriesExtract
aliases: [huntqueries, hunt_queries_edr, hunt_queries_sigma]
contract: huntquery-extract.md
output_keys: [queries, hunt_queries]
identity:
  forms: [query, value]
  normalise: [defanged]
