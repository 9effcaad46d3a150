import { Option } from 'commander';
import type { Quarantined, Released, Stack } from '../../lib/client/index.js';
import { mergeSorted, take } from '../../lib/collections.js';
import { UsageError, WeirError } from '../../lib/errors.js';
import { exactTime, iso } from '../../lib/time.js';
import { command, group, type Given } from '../command.js';
import { ALL_TYPES, open, type Opened } from '../connect.js';
import { LISTING, printList, typeColumn } from '../listing.js';
import { checkKnown, integer, RANGE, SIGNATURE, TAG } from '../options.js';
import { count, note, printable, printResult, progress, tableOf } from '../terminal.js';

type TypedEntry = Quarantined & { readonly type: string };

/** How many characters of a message that could not be read are listed. */
const PAYLOAD_PREVIEW = 60;

const FILTERS = {
  ...RANGE,
  ...TAG,
  '--device <name>': 'only those of one device',
  '--variable <name>': 'only those with a finding about one variable',
  '--partition <name>': 'only those sent to one partition',
  '--reason <code>': 'only those with one reason, such as outlier or range',
  '--verdict <verdict>': {
    help: 'rejected did not fit; invalid could not be read',
    choices: ['rejected', 'invalid'],
  },
  '--kind <kind>': {
    help: 'only whole readings, values withheld from stored readings, or facts',
    choices: ['reading', 'value', 'fact'],
  },
} as const;

const list = command('list', {
  summary: 'List them, most recently received first',
  isDefault: true,
  takes: {
    ...ALL_TYPES,
    ...FILTERS,
    ...LISTING,
    '--limit <n>': { help: 'how many to list', parse: integer(1), default: 50 },
  },
  notes: `
With --json, an entry has its values and findings. A message that could not be
read has its bytes instead, as base64 in "payload".`,
  examples: ['weir quarantine list --reason outlier --from 2026-01-05'],
  async run(flags) {
    await printList(await matching(await open(flags), flags), flags, {
      json: (entry) => ({ ...entry, time: iso(entry.time), receivedAt: iso(entry.receivedAt) }),
      table: quarantineTable,
      none: 'Nothing in the quarantine matches.',
    });
  },
});

const release = command('release', {
  summary: 'Judge them again, and store those that pass',
  takes: {
    '[ids...]': 'from the list',
    ...ALL_TYPES,
    ...FILTERS,
    ...SIGNATURE,
    '--all': 'release every reading and value that the filters match',
    '--force': 'they were real: store them with no mark, whatever the gate finds',
    '--relabel': "a unit was configured wrongly: take the numbers to be in today's, unconverted",
    '--json': 'print a JSON array',
  },
  notes: `
Each is read with today's configuration and judged by today's snapshot. A
reading goes to a partition, and a value back into its own reading. Facts stay.
A release is an edit: weir edits lists it, and can undo it.

Without --force, it depends on the reason. What was held for range, required or
outlier passes if the gate now accepts it, and so does what can now be read. A
flatline passes once its variable has no such limit. The finding of a learned
check, such as stuck, passes as suspect once its variable has "enforce": false,
and shifted, noisy or device-fault does so unless the variable is "strict".
What a person or its sender marked as bad never passes. Not even --force stores what cannot
be read.`,
  examples: ['weir quarantine release --all --device mote-1 --force'],
  async run({ ids, ...flags }) {
    const isFiltered = Object.keys(FILTERS).some((syntax) => new Option(syntax).name() in flags);
    if (ids.length > 0 ? flags.all || isFiltered : !flags.all) {
      throw new UsageError('Give either the ids to release, or --all with any filters.');
    }
    const opened = await open(flags);
    const found = flags.all ? await take(await matching(opened, flags)) : [];
    const wanted = found.filter(({ kind }) => kind !== 'fact' || flags.kind === 'fact');
    const chosen = [...ids, ...wanted.map(({ id }) => id)];

    const onProgress = (done: number): void =>
      progress(`${count(done)} of ${count(chosen.length)}`);
    const results = await opened.client.release(opened.stack, chosen, { ...flags, onProgress });
    printResult(flags, results, formatReleases(results));
    if (!flags.force && results.some(({ outcome }) => outcome === 'refused'))
      note('If they were real, --force stores all that can be read.');

    const missing = results.filter(({ outcome }) => outcome === 'not-found').map(({ id }) => id);
    if (missing.length > 0) throw new WeirError(`Not in the quarantine: ${missing.join(', ')}`);
  },
});

export const quarantine = group('quarantine', {
  summary: 'List refused readings and withheld values with their reasons, and release chosen ones',
  examples: ['weir quarantine --device mote-1', 'weir quarantine release --all --device mote-1'],
  commands: [list, release],
});

/** The entries of the chosen device types, most recently received first. */
async function matching(
  { client, views }: Opened,
  { tag: tags, ...filter }: Given<typeof FILTERS>,
): Promise<AsyncIterable<TypedEntry>> {
  const schemas = await Promise.all(views.map(client.storedSchema));
  const partitions = schemas.flatMap((schema) => schema.partitions);
  const variables = schemas.flatMap((schema) => schema.variables.map(({ name }) => name));
  checkKnown('--partition', filter.partition, partitions);
  checkKnown('--variable', filter.variable, variables);

  async function* entriesOf(view: Stack): AsyncGenerator<TypedEntry> {
    for await (const entry of client.quarantined(view, { ...filter, tags }))
      yield { ...entry, type: view.config.type };
  }
  return mergeSorted(views.map(entriesOf), (a, b) => a.id > b.id);
}

function quarantineTable(entries: readonly TypedEntry[]): string {
  return tableOf(entries, {
    id: ({ id }) => id,
    time: ({ time }) => exactTime(time),
    type: typeColumn(entries),
    device: ({ device }) => device ?? '-',
    reason: ({ reason }) => reason,
    detail: ({ detail, payload }) => (payload ? `${detail}: ${preview(payload)}` : detail),
  });
}

function preview(base64: string): string {
  const text = Buffer.from(base64, 'base64').toString();
  return text.length > PAYLOAD_PREVIEW ? `${text.slice(0, PAYLOAD_PREVIEW)}…` : text;
}

function formatReleases(results: readonly Released[]): string {
  const total = (outcome: Released['outcome']): string =>
    count(results.filter((result) => result.outcome === outcome).length);
  return [
    ...results.flatMap((result) =>
      result.outcome === 'refused' ? printable(`${result.id} stays: ${result.detail}`) : [],
    ),
    `${total('released')} released, ${total('already-released')} released before, ${total('refused')} still refused.`,
  ].join('\n');
}
