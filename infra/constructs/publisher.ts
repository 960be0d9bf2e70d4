import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CustomResource, Duration } from "aws-cdk-lib";
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import { Asset } from "aws-cdk-lib/aws-s3-assets";
import { Construct } from "constructs";
import { type Content, formatContent } from "../../functions/publisher/content.ts";
import { acceptFindings } from "./common.ts";
import { Handler, type HandlerContext } from "./handler.ts";

const EXTENSION = ".plumbline";
const TIMEOUT = Duration.minutes(10);

/** Puts the datasets, config and baseline in the store, in each deploy that changes one of them. */
export class Publisher extends Construct {
  constructor(scope: Construct, id: string, { content, ...context }: HandlerContext & { content: Content }) {
    super(scope, id);
    const asset = this.#upload(content);
    const handler = new Handler(this, "Handler", {
      ...context,
      name: "publisher",
      options: { memorySize: 2048, timeout: TIMEOUT },
    });
    // A grant on this one file would change in the very deploy that needs it, and IAM takes time to settle.
    const resources = [asset.bucket.arnForObjects(`*${EXTENSION}`)];
    handler.role.addToPolicy(new PolicyStatement({ actions: ["s3:GetObject"], resources }));
    acceptFindings(handler.role, { IAM5: "The file to publish is named by its hash, among CDK's assets." });

    new CustomResource(this, "Content", {
      resourceType: "Custom::PlumblineContent",
      serviceToken: handler.function.functionArn,
      // A publisher that dies without replying would otherwise hold the deploy for an hour.
      serviceTimeout: TIMEOUT.plus(Duration.minutes(1)),
      properties: { Bucket: asset.s3BucketName, Key: asset.s3ObjectKey },
    });
  }

  #upload(content: Content): Asset {
    const folder = mkdtempSync(join(tmpdir(), "plumbline-content-"));
    try {
      const path = join(folder, `content${EXTENSION}`);
      for (const line of formatContent(content)) appendFileSync(path, line);
      return new Asset(this, "File", { path });
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
}
