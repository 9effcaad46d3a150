import type { CloudFormationCustomResourceEvent, Context } from 'aws-lambda';
import type { EvacuationProperties } from '../lib/aws/environment.js';
import { evacuate } from '../lib/client/evacuate.js';
import { messageOf } from '../lib/errors.js';
import { deployedStack } from '../lib/store/deployed.js';

/** Enough for calls that hang to fail, and for the answer to reach CloudFormation. */
const DEADLINE_MARGIN_MS = 120_000;

/** CloudFormation refuses an answer of more than 4 KB. */
const REASON_LENGTH = 500;

/** The custom resource that a partition's queues wait for. CloudFormation deletes them only if it is told of success. */
export async function handler(
  event: CloudFormationCustomResourceEvent<EvacuationProperties>,
  context: Context,
): Promise<void> {
  const { StackId, RequestId, LogicalResourceId, ResourceProperties: properties } = event;
  let outcome: object = { Status: 'SUCCESS' };
  try {
    if (event.RequestType === 'Delete') {
      await evacuate(deployedStack(), properties.Queues, {
        quietSeconds: Number(properties.QuietSeconds),
        hasTime: () => context.getRemainingTimeInMillis() > DEADLINE_MARGIN_MS,
      });
    }
  } catch (error) {
    outcome = { Status: 'FAILED', Reason: messageOf(error).slice(0, REASON_LENGTH) };
  }
  // The physical id never changes, or CloudFormation would take an update for a replacement.
  const PhysicalResourceId =
    'PhysicalResourceId' in event ? event.PhysicalResourceId : LogicalResourceId;
  const answer = { ...outcome, StackId, RequestId, LogicalResourceId, PhysicalResourceId };
  // The URL is signed for a request without a content type, which `fetch` would add to a string.
  const body = Buffer.from(JSON.stringify(answer));
  const { ok, status } = await fetch(event.ResponseURL, { method: 'PUT', body });
  // Lambda then invokes this again.
  if (!ok) throw new Error(`CloudFormation did not take the answer: HTTP ${status}.`);
}
