import { join } from "node:path";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Architecture, Code, type FunctionOptions, Function as LambdaFunction, Runtime } from "aws-cdk-lib/aws-lambda";
import { Construct } from "constructs";
import { BadInputError } from "../../shared/errors.ts";
import type { Builds, HandlerName } from "../builds.ts";
import type { Environment } from "../environment.ts";
import { acceptFindings, logGroupIn } from "./common.ts";
import type { Data } from "./data.ts";

export interface HandlerContext {
  environment: Environment;
  data: Data;
  builds: Builds;
}

interface HandlerProps extends HandlerContext {
  name: HandlerName;
  options: Pick<FunctionOptions, "memorySize" | "timeout" | "recursiveLoop">;
  variables?: Record<string, string>;
}

/** The Lambda for one folder of `functions/`, with a role and a log group of its own. */
export class Handler extends Construct {
  readonly function: LambdaFunction;
  readonly role: Role;

  constructor(scope: Construct, id: string, props: HandlerProps) {
    super(scope, id);
    const logGroup = logGroupIn(this, props.environment);
    this.role = new Role(this, "Role", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
    logGroup.grantWrite(this.role);
    props.data.grantUse(this.role, props.name);

    this.function = new LambdaFunction(this, "Function", {
      description: `Plumbline ${props.name}`,
      code: Code.fromAsset(join(props.builds.handlers, props.name)),
      handler: "dist/index.handler",
      runtime: Runtime.NODEJS_26_X,
      architecture: Architecture.ARM_64,
      role: this.role,
      logGroup,
      environment: variablesOf(props),
      ...props.options,
    });
    acceptFindings(this, {
      L1: "The runtime is pinned to the Node that the tests run on, so a newer CDK does not change it.",
      IAM5: "Object keys are made at run time, so access is to the whole of this stack's own bucket.",
    });
  }
}

function variablesOf({ environment, data, name, variables }: HandlerProps): Record<string, string> {
  const own = {
    ...data.getVariables(name),
    MAX_EVAL_EXECUTIONS_PER_LAUNCH: String(environment.max_executions_per_launch),
    PROVIDER_LIMITS: JSON.stringify(environment.provider_limits),
    POWERTOOLS_SERVICE_NAME: `plumbline-${name}`,
    ...variables,
  };
  const taken = Object.keys(environment.addresses).find((variable) => variable in own);
  if (taken) throw new BadInputError(`addresses.${taken}: the stack sets this variable itself; choose another name`);
  return { ...environment.addresses, ...own };
}
