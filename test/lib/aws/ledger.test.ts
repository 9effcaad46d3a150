import { LedgerTable } from '../../../lib/aws/ledger.js';
import { DYNAMODB } from '../../../lib/aws/service-limits.js';
import { range } from '../../../lib/collections.js';
import { NEW_DEVICE } from '../../../lib/domain/ledger.js';
import { asRecorded } from '../../../lib/domain/recorded.js';
import { LIMITS } from '../../../lib/limits.js';
import { seededRandom } from '../../../lib/maths/random.js';

const REASONS = ['range', 'stuck', 'spike', 'shifted', 'noisy', 'sender', 'outlier', 'drifting'];

test('the widest message, with a finding about every value, fits one item and loses no mark', async () => {
  const random = seededRandom(1);
  const items = new Map();
  const ledgers = new LedgerTable({
    get: async ({ sk }) => items.get(sk),
    put: async (item) => Boolean(items.set(item.sk, item)),
  });
  const entries = range(LIMITS.readingsPerMessage).map((index) => {
    const findings = range(LIMITS.variables).map((i) => ({
      variable: `variable-${i}`,
      quality: random() < 0.5 ? 'bad' : 'suspect',
      reason: REASONS[Math.floor(random() * REASONS.length)],
      expected: [random(), random()],
      detail: `${random()}`,
    }));
    const verdict = {
      verdict: 'accepted',
      partition: 'north',
      score: 1,
      reason: null,
      detail: null,
    };
    const place = { time: index, fingerprint: index, source: 's', index, refusedBefore: 0 };
    return { ...place, verdict: asRecorded({ ...verdict, findings }, { observeOnly: false }) };
  });

  await ledgers.append(await ledgers.read({ device: 'wide' }), NEW_DEVICE, entries);
  expect(items.get('head').data.length).toBeLessThan(DYNAMODB.itemBytes - 1024);
  const marks = (all) =>
    all
      .flatMap(({ verdict }) => verdict.marks.map((m) => [m.variable, m.reason, m.withheld]))
      .join();
  expect(marks((await ledgers.read({ device: 'wide' })).entries) === marks(entries)).toBe(true);
});
