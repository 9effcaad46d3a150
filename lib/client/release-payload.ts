/** Releases a message that could not be read. Today's configuration, or a birth that has come since, may make it readable. */
import type { Stack } from '../store/stack.js';
import { messageIn } from '../model/envelope.js';
import type { Quarantined } from '../model/quarantined.js';
import { isReading } from '../model/reading.js';
import { asRecorded } from '../model/recorded.js';
import type { Row } from '../model/row.js';
import { readingsDecoder } from '../ingest/payloads/index.js';
import { OTHER_DEVICE } from '../ingest/payloads/senders.js';
import { birthFinder } from '../store/births.js';
import { rowMaker } from '../store/rows.js';
import { Stays, verdictOn, type Judge } from './judge-again.js';

/**
 * Its readings as rows that are rejected for the message's reason. A release then accepts them as it
 * would any others, and so can be undone.
 */
export async function rowsOfPayload(
  stack: Stack,
  entry: Quarantined,
  judge: Judge,
): Promise<Row[] | Stays> {
  if (entry.kind === 'fact') return new Stays('only readings and their values can be released');
  const { config } = stack;
  const { id: source, topic, home, receivedAt, reason, detail } = entry;
  const message = messageIn(entry);
  const births = await birthFinder(stack)(message);
  // Whoever forces it vouches for the sender, so each reading goes to the device that it names.
  const isVouchedFor = judge.force && reason === OTHER_DEVICE;
  const payload = isVouchedFor ? { ...config.payload, gateways: ['*'] } : config.payload;
  const decode = readingsDecoder({ ...config, payload });
  const inputs = decode({ ...message, partition: home ?? '', births });

  const makeRow = rowMaker(config);
  const objection = {
    reason,
    detail,
    rejects: true,
    wasUnreadable: true,
    keptDays: config.weir.retention.quarantineDays,
  };
  const rows: Row[] = [];
  for (const [index, input] of inputs.entries()) {
    if (!isReading(input)) return new Stays(input.detail);
    const verdict = verdictOn(input, home, judge);
    if (verdict instanceof Stays) return verdict;
    if (verdict.verdict !== 'accepted') return new Stays(verdict.detail);
    const origin = { source, topic, home, receivedAt, index };
    rows.push({
      ...makeRow(origin, input, asRecorded(verdict, config.gate), verdict.partition),
      objection,
    });
  }
  return rows;
}
