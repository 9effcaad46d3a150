/** What happened to a stack's data in a range of time, for somebody who cannot look at the stack. */
import type { Stack } from '../store/stack.js';
import { groupBy, take } from '../collections.js';
import type { EditRecord } from '../model/edit-record.js';
import type { IncidentRecord } from '../model/notice.js';
import { aggregate } from '../publish/aggregate.js';
import { intervalsOf } from '../publish/intervals.js';
import { figureOf } from '../publish/summary.js';
import { editsInForce } from './edits.js';
import type { TimeRange } from './filters.js';
import { incidents } from './health/incidents.js';
import { readings } from './readings.js';

/** By default, the range of the readings. */
export interface ReportRange extends TimeRange {
  /** Whose months they are. Default: UTC. */
  readonly timeZone?: string;
}

export interface Completeness {
  readonly device: string;
  /** For each month and each variable, the share of the expected values that were usable. Null for one that it never sends. */
  readonly coverage: readonly (readonly (number | null)[])[];
}

export interface StackReport {
  /** Null if there are no readings. */
  readonly span: readonly [from: number, to: number] | null;
  /** Their starts. */
  readonly months: readonly number[];
  readonly devices: readonly Completeness[];
  readonly incidents: readonly IncidentRecord[];
  readonly edits: readonly EditRecord[];
}

export async function stackReport(
  view: Stack,
  { from, to, timeZone }: ReportRange,
): Promise<StackReport> {
  const { type, variables } = view.config;
  // The aggregation has read every reading before it looks at this.
  const within = { from: from ?? Infinity, to: -Infinity };
  async function* seen(): ReturnType<typeof readings> {
    for await (const reading of readings(view, { from, to, raw: true })) {
      within.from = from ?? Math.min(within.from, reading.time);
      within.to = Math.max(Math.min(to ?? 0, Date.now()), reading.time + 1);
      yield reading;
    }
  }
  const rows = await take(
    aggregate(seen(), {
      intervals: intervalsOf('1mo', timeZone),
      variables: variables.map((variable) => ({
        name: variable.name,
        figure: figureOf(variable, false),
      })),
      within,
    }),
  );
  const devices = [...groupBy(rows, ({ device }) => device ?? '-')].map(([device, months]) => {
    const isSent = variables.map((_, v) => months.some(({ summaries }) => summaries[v].count > 0));
    const isDead = !isSent.includes(true);
    return {
      device,
      coverage: months.map(({ summaries }) =>
        summaries.map(({ coverage }, v) => (isSent[v] || isDead ? coverage : null)),
      ),
    };
  });
  return {
    span: rows.length > 0 ? [within.from, within.to] : null,
    months: [...new Set(rows.map(({ time }) => time))],
    devices,
    incidents: await take(incidents(view, { type, from, to })),
    edits: await editsInForce(view, { type, from, to }),
  };
}
