import pMap from 'p-map';
import type { Stack, Status } from '../../lib/client/index.js';
import { sum } from '../../lib/maths/numbers.js';
import { command } from '../command.js';
import { ALL_TYPES, open } from '../connect.js';
import { printResult } from '../terminal.js';
import { formatStatus, formatStatuses } from './status-text.js';

const TYPES_AT_ONCE = 4;

/** The counts that add up over device types. */
const TOTALS = [
  'rows',
  'accepted',
  'rejected',
  'invalid',
  'flagged',
  'withheld',
  'suspect',
  'duplicates',
  'ignored',
] as const;

export const status = command('status', {
  summary: "Show a stack's open incidents, overrides, counts, partitions and queues",
  takes: {
    ...ALL_TYPES,
    '--recount': 'count by reading the whole tables, not from the running statistics',
    '--json': 'print JSON',
  },
  notes: `
The counts are those of the last exchange. With several device types there is a
line for each, and --json has the totals, with each type's status in "types".

In the JSON, "snapshot" is "stale" after five missed exchanges, and "model" has
any new "regime". "recent" has the readings "perSecond" at the last exchange,
and the "rejectRate" of the last five minutes. "devices" has the 50 with the
most refusals, and the 50 in the longest "run" of them. "moreIncidents" says
that more are open than the 50 listed. "changedSettings" has what weir set has
changed since the deployment.`,
  examples: ['weir status', 'weir status --stack weir-plant --json'],
  async run(flags) {
    const { client, views } = await open(flags);
    const read = async (view: Stack): Promise<Status> => ({
      ...(await client.status(view)),
      ...(flags.recount && (await client.recount(view))),
    });
    const types = await pMap(views, read, { concurrency: TYPES_AT_ONCE });
    if (types.length === 1) printResult(flags, types[0], formatStatus(types[0]));
    else printResult(flags, withTotals(types), formatStatuses(types));
  },
});

function withTotals(types: readonly Status[]): object {
  const [{ name, queues }] = types;
  const total = (figure: (status: Status) => number): number => sum(types.map(figure));
  return {
    name,
    ...Object.fromEntries(TOTALS.map((field) => [field, total((status) => status[field])])),
    queues: {
      ...queues,
      inbox: total((status) => status.queues.inbox),
      store: total((status) => status.queues.store),
    },
    incidents: types.flatMap((status) => status.incidents),
    types,
  };
}
