import { Annotations, CfnOutput, Stack, type StackProps } from "aws-cdk-lib";
import type { Construct } from "constructs";
import type { Catalog } from "../shared/config/catalog.ts";
import { findEntry, namesOf } from "../shared/datasets/names.ts";
import { BadInputError } from "../shared/errors.ts";
import { type Builds, PACKAGED_BUILDS } from "./builds.ts";
import { Api } from "./constructs/api.ts";
import { Cognito } from "./constructs/cognito.ts";
import { Data } from "./constructs/data.ts";
import { Gateway } from "./constructs/gateway.ts";
import { Monitoring } from "./constructs/monitoring.ts";
import { Publisher } from "./constructs/publisher.ts";
import { Schedules } from "./constructs/schedules.ts";
import { Site } from "./constructs/site.ts";
import { Worker } from "./constructs/worker.ts";
import { type ContentFolders, readContent } from "./content.ts";
import type { Environment } from "./environment.ts";
import { existingIssuer } from "./sign-in.ts";

export interface PlumblineStackProps extends StackProps, ContentFolders {
  environment: Environment;
  /** By default, the installed package's. */
  builds?: Builds;
}

/** One whole deployment. No resource has a fixed name, so several can share an account. */
export class PlumblineStack extends Stack {
  readonly data: Data;
  readonly worker: Worker;
  readonly monitoring: Monitoring;
  readonly url: string;

  constructor(scope: Construct, id: string, props: PlumblineStackProps) {
    const { environment, configDir, dataDir, builds = PACKAGED_BUILDS, ...stackProps } = props;
    const { account, region, sign_in } = environment;
    super(scope, id, { description: "Plumbline: evaluations of LLM agents", env: { account, region }, ...stackProps });
    const { content, warnings } = readContent({ configDir, dataDir });
    for (const warning of warnings) Annotations.of(this).addWarningV2("plumbline:config", warning);
    refuseUnknownNightlyDatasets(environment, content.publication.catalog);

    const data = new Data(this, "Data", environment);
    const context = { environment, data, builds };
    const gateway = new Gateway(this, "Gateway", environment);
    const issuer =
      sign_in.type === "oidc" ? existingIssuer(sign_in) : new Cognito(this, "SignIn", sign_in, environment);
    const site = new Site(this, "Site", { environment, builds, gateway, signInOrigins: issuer.origins });
    new Api(this, "Api", { ...context, gateway, issuer, url: site.url });
    const worker = new Worker(this, "Worker", { ...context, url: site.url });
    const schedules = new Schedules(this, "Schedules", context);
    new Publisher(this, "Publisher", { ...context, content });
    this.monitoring = new Monitoring(this, "Monitoring", { ...context, gateway, worker, schedules });
    this.data = data;
    this.worker = worker;
    this.url = site.url;

    new CfnOutput(this, "Url", { value: site.url });
    new CfnOutput(this, "KeysSecret", { value: data.keys.secretArn });
    new CfnOutput(this, "TableName", { value: data.table.tableName });
    new CfnOutput(this, "BucketName", { value: data.bucket.bucketName });
  }
}

function refuseUnknownNightlyDatasets({ nightly }: Environment, catalog: Catalog): void {
  const datasets = catalog.datasets.map(namesOf);
  const unknown = nightly?.datasets.find((name) => !findEntry({ datasets }, name));
  if (unknown === undefined) return;
  const known = datasets.map(({ name }) => name).join(", ");
  throw new BadInputError(`nightly.datasets: unknown dataset "${unknown}"; use one of ${known}`);
}
