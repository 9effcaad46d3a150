import type { IncidentRecord, Relearned } from '../../lib/client/index.js';
import { INCIDENT_KINDS } from '../../lib/config/kinds.js';
import { kindInWords } from '../../lib/model/incident.js';
import { published } from '../../lib/formats/incident-message.js';
import { command, group } from '../command.js';
import { ALL_TYPES, open, STACK } from '../connect.js';
import { LISTING, printList, typeColumn } from '../listing.js';
import { RANGE, SIGNATURE } from '../options.js';
import { count, moment, printResult, tableOf } from '../terminal.js';
import { printEdit } from './edits.js';

const ONE_INCIDENT = { '<id>': 'from the list', ...SIGNATURE, '--json': 'print JSON', ...STACK };

const list = command('list', {
  summary: 'List them, most recently opened first',
  isDefault: true,
  takes: {
    ...ALL_TYPES,
    ...RANGE,
    '--open': 'only those that are open',
    '--closed': { help: 'only those that have closed', conflicts: ['open'] },
    '--kind <kind>': { help: 'only one kind', choices: INCIDENT_KINDS },
    '--group <name>': 'only those of one group',
    '--device <name>': 'only those of one device',
    '--variable <name>': 'only those of one variable',
    ...LISTING,
  },
  examples: ['weir incidents list --kind stuck --from 2026-01-05'],
  async run(flags) {
    const { client, stack } = await open(flags);
    const state = flags.open ? 'open' : flags.closed ? 'closed' : undefined;
    const as = { json: published, table: incidentTable, none: 'No incident matches.' };
    await printList(client.incidents(stack, { ...flags, state }), flags, as);
  },
});

const acknowledge = command('acknowledge', {
  summary: 'Say that you are seeing to it. It stays open',
  alias: 'ack',
  takes: ONE_INCIDENT,
  examples: ['weir incidents acknowledge 0k3f9x2m1qa'],
  async run(flags) {
    const { client, stack } = await open(flags);
    const incident = await client.acknowledgeIncident(stack, flags.id, flags);
    printResult(flags, published(incident), incidentTable([incident]));
  },
});

const accept = command('accept', {
  summary: 'Say that it was real: close it, release its values and learn the new level',
  takes: ONE_INCIDENT,
  examples: ['weir incidents accept 0k3f9x2m1qa'],
  async run(flags) {
    const { client, stack } = await open(flags);
    const result = await client.acceptIncident(stack, flags.id, flags);
    printResult(flags, result, formatRelearned(result));
  },
});

const fault = command('fault', {
  summary: "Say that it was the sensor's fault: flag its values as bad, until it recovers",
  takes: ONE_INCIDENT,
  examples: ['weir incidents fault 0k3f9x2m1qa'],
  async run(flags) {
    const { client, stack } = await open(flags);
    printEdit(flags, await client.confirmFault(stack, flags.id, flags));
  },
});

export const incidents = group('incidents', {
  summary: 'List alarms and the faults of sensors, and acknowledge or settle one',
  examples: ['weir incidents --open', 'weir incidents accept ID'],
  commands: [list, acknowledge, accept, fault],
});

export function incidentTable(incidents: readonly IncidentRecord[]): string {
  const isAnyClosed = incidents.some(({ closedAt }) => closedAt !== null);
  return tableOf(incidents, {
    id: ({ id }) => id,
    type: typeColumn(incidents),
    device: ({ device }) => device,
    kind: kindInWords,
    started: ({ startedAt }) => moment(startedAt),
    closed: isAnyClosed && (({ closedAt }) => (closedAt === null ? 'open' : moment(closedAt))),
    settled: incidents.some(({ settled }) => settled) && (({ settled = '-' }) => settled),
    'seen to by':
      incidents.some(({ acknowledged }) => acknowledged) &&
      (({ acknowledged }) => acknowledged?.author ?? '-'),
    detail: ({ detail }) => detail,
  });
}

export function formatRelearned({ closed, released }: Relearned): string {
  return `Incidents closed: ${count(closed.length)}. Values released: ${count(released)}.`;
}
