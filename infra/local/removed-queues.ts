import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { CloudFormationCustomResourceResponse as Answer } from 'aws-lambda';
import type { EvacuationProperties } from '../../lib/aws/environment.js';
import { WeirError } from '../../lib/errors.js';
import { client } from './calls.js';
import type { Host } from './lambda/mapping.js';
import { listen } from './listen.js';

/**
 * Does what CloudFormation does with the queues of a removed partition: has the stack's own function
 * empty them, and deletes them if it succeeds.
 */
export async function removeQueues({
  deployment,
  functions,
  queues,
  dispatch,
}: Host): Promise<void> {
  const names = queues.removed;
  if (names.length === 0) return;
  const [{ ServiceToken }] = deployment.all('AWS::CloudFormation::CustomResource');
  let answer: Answer | undefined;
  const server = createServer((request, response) => {
    void json(request)
      .then((body) => (answer = body as Answer))
      .catch(() => (response.statusCode = 400))
      .finally(() => response.end());
  });
  const { error } = await functions.invoke(ServiceToken as string, {
    RequestType: 'Delete',
    ResponseURL: `http://${await listen(server, 0)}`,
    // Nothing else can be sending to them, and the local counts are exact.
    ResourceProperties: { Queues: names, QuietSeconds: '0' } satisfies EvacuationProperties,
  });
  server.close().closeAllConnections();
  if (answer?.Status !== 'SUCCESS') {
    const reason = answer?.Reason ?? error;
    throw new WeirError(
      `A removed partition's messages could not be moved, and are kept. ${reason}`,
    );
  }
  for (const QueueUrl of names) await client(dispatch, 'sqs')('DeleteQueue', { QueueUrl });
}
