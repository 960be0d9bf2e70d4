import type { Bucket } from "aws-cdk-lib/aws-s3";
import { BucketDeployment, CacheControl, Source } from "aws-cdk-lib/aws-s3-deployment";
import { Construct } from "constructs";
import { CONSOLE_PATH } from "../console-hosting.ts";
import type { Environment } from "../environment.ts";
import { acceptFindings, logGroupIn } from "./common.ts";

interface ConsoleFilesProps {
  folder: string;
  bucket: Bucket;
  environment: Environment;
}

/** Uploads the built console. Earlier assets stay, because a tab that is already open may still load them. */
export class ConsoleFiles extends Construct {
  constructor(scope: Construct, id: string, { folder, bucket, environment }: ConsoleFilesProps) {
    super(scope, id);
    const upload = {
      sources: [Source.asset(folder)],
      destinationBucket: bucket,
      destinationKeyPrefix: CONSOLE_PATH.slice(1),
      prune: false,
      memoryLimit: 512,
      logGroup: logGroupIn(this, environment),
    };
    const assets = new BucketDeployment(this, "Assets", {
      ...upload,
      exclude: ["*"],
      include: ["assets/*"],
      cacheControl: [CacheControl.fromString("public, max-age=31536000, immutable")],
    });
    const pages = new BucketDeployment(this, "Pages", {
      ...upload,
      exclude: ["assets/*"],
      cacheControl: [CacheControl.noCache()],
    });
    pages.node.addDependency(assets);

    const reason = "CDK defines this uploader, which runs only during a deploy and reaches only the console's files.";
    const uploader = assets.handlerRole.node.scope as Construct;
    acceptFindings(uploader, { IAM4: reason, IAM5: reason, L1: reason });
  }
}
