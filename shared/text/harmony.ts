const FIRST_HEADER = /^\s*(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary|final)/;
const FINAL_HEADER = /<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>/;
/** The first header may have been part of the prompt. */
const NEXT_MESSAGE = /<\|end\|>\s*<\|start\|>assistant<\|channel\|>final/;
/** The same reply from a server that omits special tokens. */
const WITHOUT_TOKENS = /^analysis(?=\S).*?assistantfinal/s;

/** The `final` channel of a reply in gpt-oss's Harmony format, or "" if it has none. Any other reply is unchanged. */
export function extractFinalChannel(reply: string): string {
  const isHarmony = FIRST_HEADER.test(reply) || (NEXT_MESSAGE.test(reply) && !/`[^`]*<\|end\|>/.test(reply));
  if (!isHarmony) return reply.replace(WITHOUT_TOKENS, "");
  const [, ...messages] = reply.split(FINAL_HEADER);
  return messages.map((message) => message.split(/<\|(?:return|end)\|>/, 1)[0]).join("\n");
}
