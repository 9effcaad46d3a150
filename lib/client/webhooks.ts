import { randomUUID } from 'node:crypto';
import type { Stack } from '../store/stack.js';
import { UsageError } from '../errors.js';
import { bulletinOf, type WebhookMessage } from '../model/bulletin.js';
import type { IncidentRecord } from '../model/notice.js';
import { queues } from '../names.js';
import { stamp } from '../formats/encodings.js';
import { webhookFormat } from '../formats/index.js';
import { SECOND } from '../time.js';
import { Receipts } from './doctor/receipts.js';

const PATIENCE = 45 * SECOND;

export interface WebhookTest {
  readonly webhook: string;
  /** Null if its server took the request. */
  readonly error: string | null;
}

/**
 * Has the stack send a made-up alarm, whatever the webhook's filters. It takes the path that a real one does.
 *
 * @param name Default: to each webhook.
 */
export async function testWebhooks(stack: Stack, name?: string): Promise<WebhookTest[]> {
  const { config } = stack;
  const known = Object.keys(config.weir.webhooks ?? {});
  if (known.length === 0) throw new UsageError('The stack was deployed with no webhooks.');
  if (name !== undefined && !known.includes(name))
    throw new UsageError(`The webhook must be one of ${known.join(', ')}; "${name}" is not.`);

  const receipts = new Receipts(stack);
  const tests = (name === undefined ? known : [name]).map((webhook) => {
    const probe = randomUUID();
    const bulletin = bulletinOf([testAlarm(probe, config.type)]);
    const message: WebhookMessage = { kind: 'webhook', webhook, bulletin, probe };
    return { webhook, body: stamp(webhookFormat, message), answers: receipts.expect(probe) };
  });
  const queue = queues.shared(config.weir.name, 'webhooks');
  await stack.queues.sendAll(tests.map(({ body }) => ({ queue, body })));
  await receipts.gather(Date.now() + PATIENCE, () => tests.every(({ answers }) => answers[0]));
  return tests.map(({ webhook, answers: [answer] }) => ({
    webhook,
    error: answer ? (answer.error ?? null) : 'The stack did not answer in time. Run `weir doctor`.',
  }));
}

function testAlarm(id: string, type: string): IncidentRecord {
  const now = Date.now();
  return {
    ...{ id, type, group: null, device: 'weir.test', variable: null },
    ...{ kind: 'alarm', rule: 'test', severity: 'info', readings: 0, expected: null },
    ...{ startedAt: now, openedAt: now, closedAt: null },
    detail: 'This is a test from `weir webhooks test`, and nothing is wrong',
  };
}
