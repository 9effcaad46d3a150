import { cdk, Weir } from '../support/cdk.js';
import { PLANT } from '../support/fleet.js';

const { App, Stack } = cdk;
const { Template } = cdk.assertions;
const { Key } = cdk.aws_kms;
const { Bucket } = cdk.aws_s3;

function templateWith(lakeOf) {
  const stack = new Stack(new App({ builtinCloudFormationValidation: false }), 'App');
  const key = new Key(stack, 'Key');
  const bucket = new Bucket(stack, 'Mine', { encryptionKey: key });
  new Weir(stack, 'Weir', { ...PLANT, partitions: 1, lake: lakeOf(bucket, key) });
  const template = Template.fromStack(stack);
  const [workGroup] = Object.values(template.findResources('AWS::Athena::WorkGroup'));
  const policies = Object.values(template.findResources('AWS::IAM::Policy')).map((own) =>
    JSON.stringify(own),
  );
  return {
    template,
    policies,
    results: workGroup.Properties.WorkGroupConfiguration.ResultConfiguration,
  };
}

test.each([
  ['itself', (bucket) => ({ bucket })],
  ['its name and its key', (bucket, key) => ({ bucket: bucket.bucketName, key })],
])("the app's own bucket is taken as %s, and whatever uses it is granted its key", (_, lakeOf) => {
  const { template, policies, results } = templateWith(lakeOf);
  template.resourceCountIs('AWS::S3::Bucket', 1);
  const allowed = (action: string) => policies.map((policy) => policy.includes(action));
  expect(allowed('s3:PutObject')).toContain(true);
  expect(allowed('kms:GenerateDataKey')).toEqual(allowed('s3:PutObject'));
  expect(allowed('kms:Decrypt')).toEqual(allowed('{"Ref":"Mine'));
  expect(results.EncryptionConfiguration).toEqual({
    EncryptionOption: 'SSE_KMS',
    KmsKey: { 'Fn::GetAtt': [expect.stringMatching(/^Key/), 'Arn'] },
  });
});

test("Athena's results take the default encryption of a bucket whose key is not named", () => {
  expect(
    templateWith(() => ({ bucket: 'my-own' })).results.EncryptionConfiguration,
  ).toBeUndefined();
});
