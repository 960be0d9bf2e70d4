import { UnavailableError } from "../errors.ts";
import { parseAddress } from "../providers/environment.ts";

export interface Notice {
  title: string;
  lines: string[];
}

const TIMEOUT_MS = 10_000;
const SNS_SUBJECT_CHARACTERS = 99;

export async function publishToTopic(topicArn: string, { title, lines }: Notice): Promise<void> {
  const { PublishCommand, SNSClient } = await import("@aws-sdk/client-sns");
  const message = { Subject: title.slice(0, SNS_SUBJECT_CHARACTERS), Message: [title, "", ...lines].join("\n") };
  const client = new SNSClient();
  await client.send(new PublishCommand({ TopicArn: topicArn, ...message }), {
    abortSignal: AbortSignal.timeout(TIMEOUT_MS),
  });
}

/** Slack reads `<...>` as a link or a mention, so a case's text could otherwise ping a whole channel. */
function escapeForSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** The address is a secret, so no error repeats it. */
export async function postToWebhook(address: string, { title, lines }: Notice): Promise<void> {
  const response = await fetch(parseAddress(address, "NIGHTLY_WEBHOOK_URL"), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ text: escapeForSlack([title, ...lines].join("\n")), mrkdwn: false, unfurl_links: false }),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  await response?.body?.cancel();
  if (response?.ok) return;
  throw new UnavailableError(`The webhook ${response ? `answered HTTP ${response.status}` : "did not answer"}`);
}
