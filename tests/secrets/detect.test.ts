// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a configured URL names its variables this way
import { expect, test } from "vitest";
import { isSecretName, redactUrl } from "../../shared/secrets/detect.ts";

test("isSecretName accepts the names of credentials", () => {
  const names = `OPENAI_API_KEY GITHUB_TOKEN GH_PAT pat apiKey apikey api-key key access_token PGPASSWORD DB_PASS MYSQL_PWD
    AWS_ACCESS_KEY_ID AWS_BEARER_TOKEN_BEDROCK client_secret X-Amz-Signature X-Amz-Credential sig code Authorization`;
  expect(names.split(/\s+/).filter((name) => !isSecretName(name))).toEqual([]);
});

test("isSecretName rejects ordinary names", () => {
  const names = `PATH PWD OLDPWD MAX_TOKENS KEYBOARD AUTHOR GIT_AUTHOR_NAME SSH_AUTH_SOCK SECRET_ARN TOKEN_LIMIT MONKEY
    PATTERN TOKENIZER STAGE keyword sort_key api-version country_code AWS_WEB_IDENTITY_TOKEN_FILE`;
  expect(names.split(/\s+/).filter(isSecretName)).toEqual([]);
});

test.each([
  ["https://example.com/ask?key=abc&lang=en", "https://example.com/ask?key=[redacted]&lang=en"],
  ["https://example.com/ask?t=9f8e7d6c5b4a39281706", "https://example.com/ask?t=[redacted]"],
  ["https://example.com/ask?9f8e7d6c5b4a39281706#token=abc", "https://example.com/ask?[redacted]#token=[redacted]"],
  ["https://example.com/hooks/Zk3vQ9xT7mB2nL5wR8cY/ask", "https://example.com/hooks/[redacted]/ask"],
  ["https://ann:p@ss@example.com/ask", "https://[redacted]:[redacted]@example.com/ask"],
  ["${BASE}/ask?pat=${GH_PAT}&api_key=100%", "${BASE}/ask?pat=${GH_PAT}&api_key=[redacted]"],
])("redactUrl replaces the credential of %s", (url, expected) => {
  expect(redactUrl(url)).toBe(expected);
  expect(redactUrl(expected)).toBe(expected);
});

test.each([
  "${AGENT_URL}",
  "not a URL",
  "http://127.0.0.1:8080/${STAGE}/ask?max_tokens=100",
  "https://x7k2m9q4w8e1r5t3.example.com/openai/deployments/gpt-4.1-mini-2025-04-14/chat?api-version=2024-10-21-preview",
  "https://example.com/model/us.anthropic.claude-3-5-sonnet-20241022-v2%3A0/converse",
  "https://example.com/agents/550e8400-e29b-41d4-a716-446655440000/ask?assistant_id=asst_Zk3vQ9xT7mB2nL5wR8cY",
  "https://example.com/api/CustomerSupportAgentV2/Qwen2.5-Coder-32B-Instruct",
])("redactUrl keeps %s", (url) => {
  expect(redactUrl(url)).toBe(url);
});
