import { z } from "zod";
import { importBaseline } from "../../shared/baselines/import.ts";
import { publishCatalog } from "../../shared/catalog/publish.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Services } from "../../shared/services.ts";
import { openDeployAsset } from "../../shared/store/deploy-assets.ts";
import { parseContent } from "./content.ts";

const CALLER = "service:deploy";
/** CloudFormation takes a whole reply of 4,096 bytes at most. */
const MAX_REASON_LENGTH = 500;

const ResourceEvent = z.object({
  RequestType: z.enum(["Create", "Update", "Delete"]),
  ResponseURL: z.url(),
  StackId: z.string(),
  RequestId: z.string(),
  LogicalResourceId: z.string(),
  ResourceProperties: z.object({ Bucket: z.string(), Key: z.string() }),
});
type ResourceEvent = z.infer<typeof ResourceEvent>;

async function publish(services: Services, place: ResourceEvent["ResourceProperties"]): Promise<void> {
  const { publication, texts, baseline } = await parseContent(await openDeployAsset(services, place));
  await publishCatalog(services, publication, { texts, caller: CALLER });
  if (baseline) await importBaseline(services, baseline, CALLER);
}

async function reply(event: ResourceEvent, outcome: { Status: "SUCCESS" | "FAILED"; Reason?: string }): Promise<void> {
  const { ResponseURL, StackId, RequestId, LogicalResourceId } = event;
  const answer = { ...outcome, StackId, RequestId, LogicalResourceId, PhysicalResourceId: "content" };
  // The address is signed for a request with no content type, and fetch would give a string one.
  const response = await fetch(ResponseURL, { method: "PUT", body: Buffer.from(JSON.stringify(answer)) });
  if (!response.ok) throw new Error(`CloudFormation answered HTTP ${response.status} to the publisher's reply`);
}

/** A CloudFormation custom resource. Deleting it removes nothing: the data has its own removal policy. */
export function createPublisher(services: Services): (event: unknown) => Promise<void> {
  return async (input) => {
    const event = ResourceEvent.parse(input);
    try {
      if (event.RequestType !== "Delete") await publish(services, event.ResourceProperties);
    } catch (error) {
      services.log.error("Publishing failed", error as Error);
      return reply(event, { Status: "FAILED", Reason: messageOf(error).slice(0, MAX_REASON_LENGTH) });
    }
    await reply(event, { Status: "SUCCESS" });
  };
}
