import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Bucket } from '../../../lib/aws/bucket.js';
import { notificationSender } from '../../../lib/aws/delivery.js';
import { RESOURCE_VARIABLES } from '../../../lib/aws/environment.js';
import { openStack } from '../../../lib/store/stack.js';
import { parseConfig } from '../../../lib/config/config.js';

/** The calls that were signed for eu-west-1. Any other is refused, in the way that S3 does it. */
const calls: string[] = [];
const server = createServer(async (request, response) => {
  const body = await text(request);
  if (!request.headers.authorization.includes('/eu-west-1/')) {
    return void response.writeHead(301, { 'x-amz-bucket-region': 'eu-west-1' }).end();
  }
  calls.push(decodeURIComponent(`${request.url} ${body}`));
  const isSqs = 'x-amz-target' in request.headers;
  const sent = () =>
    JSON.parse(body).Entries.map(({ Id, MessageBody }) => ({
      Id,
      MD5OfMessageBody: createHash('md5').update(MessageBody).digest('hex'),
    }));
  response.end(isSqs ? JSON.stringify({ Successful: sent() }) : '');
});

let aws;
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  aws = { region: 'us-east-1', endpoint: `http://127.0.0.1:${server.address().port}` };
});
afterAll(() => void server.close());

test.each([
  ['sqs', 'https://sqs.eu-west-1.amazonaws.com/222222222222/far'],
  ['sns', 'TopicArn=arn:aws:sns:eu-west-1:222222222222:far'],
])('a summary reaches an %s destination in another region', async (type, address) => {
  const config = parseConfig({
    ...{ name: 'plant', partitions: 1, variables: { level: {} } },
    summaries: {
      destinations: { far: { type, arn: `arn:aws:${type}:eu-west-1:222222222222:far` } },
    },
  });
  const queueUrlPrefix = 'https://sqs.us-east-1.amazonaws.com/111111111111/';
  const send = notificationSender(
    openStack(config.weir, { ...RESOURCE_VARIABLES, queueUrlPrefix }, aws),
    '',
  );
  await send({ destination: 'far', notification: { subscriber: 'ops', subscription: 'pump' } });
  expect(calls.at(-1)).toContain(address);
});

test("a file reaches a lake's bucket in another region", async () => {
  await new Bucket({ aws, config: { name: 'plant' }, lakeBucket: 'far' }).put(
    'file',
    Buffer.from('rows'),
  );
  expect(calls.at(-1)).toMatch(/^\/far\/plant\/file.* rows$/);
});
