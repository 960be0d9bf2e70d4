/**
 * What moto's CloudFormation can create. It would run SQS triggers and custom resources in Docker, so the tests play
 * those parts, along with CloudFront, the gateway, Cognito and the schedules.
 */
const CREATED_BY_MOTO = [
  "AWS::DynamoDB::Table",
  "AWS::IAM::Policy",
  "AWS::IAM::Role",
  "AWS::Lambda::Function",
  "AWS::Lambda::LayerVersion",
  "AWS::Logs::LogGroup",
  "AWS::S3::Bucket",
  "AWS::SNS::Topic",
  "AWS::SQS::Queue",
];

/** A reference to a resource that is left out becomes its logical id, and the secret's becomes `secretArn`. */
export function templateForMoto({ Resources, Outputs, ...rest }, secretArn: string) {
  const isKept = (id: string) => CREATED_BY_MOTO.includes(Resources[id].Type);
  const { Bucket, Key } = Object.values(Resources).find(({ Type }) => Type === "Custom::PlumblineContent").Properties;
  const kept = {
    ...rest,
    Resources: Object.fromEntries(Object.entries(Resources).filter(([id]) => isKept(id))),
    Outputs: { ...Outputs, ContentBucket: { Value: Bucket }, ContentKey: { Value: Key } },
  };
  return JSON.stringify(kept, (key, value) => {
    if (key === "DependsOn") return value.filter(isKept);
    const id = value?.Ref ?? value?.["Fn::GetAtt"]?.[0];
    if (!Resources[id] || isKept(id)) return value;
    return Resources[id].Type === "AWS::SecretsManager::Secret" ? secretArn : id;
  });
}
