import { groupBy } from '../../lib/collections.js';
import { sum } from '../../lib/maths/numbers.js';
import { count, table } from '../terminal.js';
import { estimateAll, type TypeTrial } from './estimate.js';
import { MONTH_SECONDS, PRICES } from './prices.js';
import { readingsPerSecond, type Traffic } from './traffic.js';
import type { Charge } from './usage.js';

const TITLES = {
  /** From the rule to the lake and the subscribers. */
  processing: 'Processing',
  /** IoT Core's charge for the devices' messages, which any use of them would pay. */
  broker: "IoT Core's broker",
  /** Without `retention`, each month adds as much again. */
  storage: "Storing a month's data",
  idle: 'Idle stack',
};
type Part = keyof typeof TITLES;
const PARTS = Object.keys(TITLES) as Part[];

/** What `weir cost --json` prints. Money is in US dollars. */
interface Bill {
  /** The device types that share the traffic. */
  readonly types: string[];
  /** `partitions` are those of all the types, and `variables` those of the widest. */
  readonly traffic: Traffic & Record<'partitions' | 'variables' | 'batchWindowSeconds', number>;
  readonly readingsPerMonth: number;
  readonly messagesPerInboxBatch: number | null;
  readonly shards: number;
  readonly monthly: Record<Part | 'total', number>;
  /** Null without traffic. */
  readonly perMillionReadings: Record<Part | 'total', number> | null;
  /** A month's, dearest first. */
  readonly charges: (Charge & { part: Part; dollars: number })[];
}

export function toBill(trials: readonly TypeTrial[], traffic: Traffic): Bill {
  const types = trials.map(({ trial }) => trial.config);
  const { idle, busy } = estimateAll(trials);
  const charges = [
    ...busy.charges.map((charge) => ({ part: partOf(charge), ...charge })),
    ...idle.charges.map((charge) => ({ part: 'idle' as const, ...charge })),
  ].map((charge) => ({ ...charge, dollars: charge.quantity * PRICES[charge.unit] }));
  const dollars = (factor: number): Bill['monthly'] => {
    const totals = [...PARTS, 'total'].map((key) => {
      const some = charges.filter(({ part }) => key === part || key === 'total');
      return [key, round(factor * sum(some.map((charge) => charge.dollars)))];
    });
    return Object.fromEntries(totals) as Bill['monthly'];
  };
  const readings = readingsPerSecond(traffic) * MONTH_SECONDS;
  const batches = sum(trials.map((type) => type.traffic.devices / type.trial.inboxBatch));
  return {
    types: types.map(({ type }) => type),
    traffic: {
      ...traffic,
      partitions: types.flatMap(({ partitions }) => partitions).length,
      variables: Math.max(...types.map(({ variables }) => variables.length)),
      batchWindowSeconds: types[0].weir.deployment.batchWindowSeconds,
    },
    readingsPerMonth: Math.round(readings),
    messagesPerInboxBatch: readings > 0 ? round(traffic.devices / batches) : null,
    shards: sum(trials.map(({ trial }) => trial.shards)),
    monthly: dollars(1),
    perMillionReadings: readings > 0 ? dollars(1e6 / readings) : null,
    charges: charges
      .filter(({ quantity }) => quantity > 0)
      .map((charge) => ({
        ...charge,
        quantity: round(charge.quantity),
        dollars: round(charge.dollars),
      }))
      .sort((a, b) => b.dollars - a.dollars),
  };
}

function partOf({ unit, by }: Charge): Part {
  if (unit === 'IoT messages' && by === 'devices') return 'broker';
  return unit.endsWith('GB-months') ? 'storage' : 'processing';
}

/** @param byCall Lists what consumed each unit, and not only the units. */
export function describeBill(bill: Bill, byCall: boolean): string {
  const { traffic, readingsPerMonth: readings, monthly } = bill;
  const row = (label: string, quantity: string, dollars: number): string[] => [
    label,
    quantity.padStart(14),
    money(dollars, 2).padStart(12),
    readings > 0 ? money((dollars * 1e6) / readings, 3).padStart(18) : '',
  ];
  const rows = PARTS.filter((part) => monthly[part] > 0).flatMap((part) => {
    const lines = groupBy(
      bill.charges.filter((charge) => charge.part === part),
      ({ unit, by }) => (byCall ? `${unit}, ${by}` : unit),
    );
    const totals = [...lines].map(([label, same]) => ({
      label,
      quantity: sum(same.map(({ quantity }) => quantity)),
      dollars: sum(same.map(({ dollars }) => dollars)),
    }));
    return [
      row(TITLES[part], '', monthly[part]),
      ...totals
        .sort((a, b) => b.dollars - a.dollars)
        .map(({ label, quantity, dollars }) => row(`  ${label}`, amount(quantity), dollars)),
    ];
  });
  const { types, shards, messagesPerInboxBatch: batch } = bill;
  const batching = ` Messages in an inbox's batch: ${batch?.toFixed(1)}. Shards: ${shards}.`;
  const perMillion = readings > 0 ? 'A million readings' : '';
  return [
    `Devices: ${count(traffic.devices)}. Seconds between readings: ${count(traffic.intervalSeconds)}. ` +
      `Readings a message: ${traffic.readingsPerMessage}. Readings a month: ${count(readings)}.`,
    ...(types.length > 1 ? [`The devices are shared evenly among ${types.join(', ')}.`] : []),
    `Partitions: ${traffic.partitions}. Variables: ${traffic.variables}. ` +
      `Batch window: ${traffic.batchWindowSeconds} s.${batch === null ? '' : batching}`,
    '',
    table(
      ['', 'Quantity'.padStart(14), 'A month'.padStart(12), perMillion],
      [...rows, row('Total', '', monthly.total)],
    ),
    '',
    'An estimate from a local run, at list prices in us-east-1 with no free tier.',
  ].join('\n');
}

function money(dollars: number, decimals: number): string {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return `$${dollars.toLocaleString('en-US', digits)}`;
}

function amount(quantity: number): string {
  return quantity.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

function round(value: number): number {
  return Number(value.toPrecision(5));
}
