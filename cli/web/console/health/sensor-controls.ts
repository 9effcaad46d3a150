/** What an operator can say of a sensor or a device. */
import type {
  EditRecord,
  Erased,
  IncidentRecord,
  Relearned,
} from '../../../../lib/client/index.js';
import { VALUE_KINDS } from '../../../../lib/model/incident.js';
import { count, counted } from '../../format.js';
import { field } from '../../parts/controls.js';
import { post } from '../api.js';
import { NOTE, type Control } from './ask.js';

export type Subject = Pick<IncidentRecord, 'type' | 'device'>;

const LABELS = { real: 'It was real', recalibrated: 'It was moved' };

/** What to bear in mind before calling an incident of some kind real. */
const CAUTIONS: Partial<Record<IncidentRecord['kind'], string>> = {
  stuck: 'A value that never changes is seldom real. Check the sensor.',
  range: 'Its limits stay, so later values beyond them are still withheld.',
};

/** What can be said of an incident, given its kind and state. Of a closed one, only its values are left to settle. */
export function incidentControls(incident: IncidentRecord): Control[] {
  const { kind, closedAt, settled } = incident;
  if (!VALUE_KINDS.includes(kind)) {
    if (closedAt !== null) return [];
    return [...acknowledging(incident), kind === 'silent' ? retire(incident) : close(incident)];
  }
  const moved = settled === 'fault' ? repaired(incident) : accept(incident, 'recalibrated');
  return [
    ...(settled === 'real' ? [] : [accept(incident, 'real')]),
    ...(settled === 'fault' ? [] : [fault(incident)]),
    ...(closedAt === null ? [moved] : []),
  ];
}

/** None unless it is an alarm that nobody has answered. */
export function acknowledging({ id, kind, device, acknowledged }: IncidentRecord): Control[] {
  const control: Control = {
    label: 'Acknowledge',
    title: `Acknowledge the alarm of ${device}`,
    says: 'It stays open, and everyone who was told of it hears that you are seeing to it.',
    fields: NOTE,
    act: ({ note }) => post('acknowledge', { id, note }).then(() => 'It is acknowledged.'),
  };
  return kind === 'alarm' && !acknowledged ? [control] : [];
}

function fault({ id, device, detail }: IncidentRecord): Control {
  return {
    label: 'It was a fault',
    title: `It was a fault: ${device}`,
    quote: detail,
    says: 'All its values are withheld, and so are later ones until the sensor recovers.',
    fields: NOTE,
    verb: 'Flag as bad',
    async act({ note }) {
      const edit = await post<EditRecord>('fault', { id, note });
      return `Its values are flagged as bad. “weir edits undo ${edit.id}” cancels that.`;
    },
  };
}

/** Unlike accepting the incident, this leaves the fault's values withheld. */
function repaired({ type, device, variable }: IncidentRecord): Control {
  return {
    label: 'Repaired',
    title: `Repaired: ${device}`,
    says: 'The incident closes and the sensor learns its level. The fault’s values stay bad.',
    verb: 'End the fault',
    act: () => relearn('recalibrate', { type, device, variable }),
  };
}

function accept(incident: IncidentRecord, resolution: keyof typeof LABELS): Control {
  const { id, device, detail, kind, closedAt } = incident;
  return {
    label: LABELS[resolution],
    title: `${LABELS[resolution]}: ${device}`,
    quote: detail,
    says: [
      'This incident’s values become good, but for glitches and other faults among them. ',
      closedAt === null && 'The incident closes, and the sensor learns its new level. ',
      CAUTIONS[kind],
    ],
    fields: NOTE,
    verb: closedAt === null ? 'Release and learn' : 'Release',
    act: ({ note }) => relearn('accept', { id, resolution, note }),
  };
}

function close({ id, device }: IncidentRecord): Control {
  return {
    label: 'Close the incident',
    title: `Close the incident of ${device}`,
    says: 'No value is released. If it goes on, a new incident can open.',
    verb: 'Close it',
    act: () => relearn('accept', { id, resolution: 'real' }),
  };
}

export function recalibrate({ type, device }: Subject): Control {
  return {
    label: LABELS.recalibrated,
    title: `${LABELS.recalibrated}: ${device}`,
    says: 'All its sensors learn their new levels, and the open incidents of its values close. The values at those levels become good. Spikes and stuck values stay withheld.',
    fields: NOTE,
    verb: 'Release and learn',
    act: ({ note }) => relearn('recalibrate', { type, device, note, moved: true }),
  };
}

export function retire({ type, device }: Subject): Control {
  return {
    label: 'Retire',
    title: `Retire ${device}`,
    says: 'Its incidents close, and it is no longer expected to send. Its data stays, and a new reading puts it back in service.',
    async act() {
      const closed = await post<string[]>('retire', { type, device });
      return `It is retired, and ${counted(closed.length, 'incident')} closed.`;
    },
  };
}

export function erase({ type, device }: Subject): Control {
  return {
    label: 'Erase',
    title: `Erase ${device}`,
    says: 'Its readings, its quarantine, its incidents and its history are deleted for good. On a large stack this takes minutes.',
    fields: field('Type its name to confirm', {
      name: 'confirm',
      required: true,
      autocapitalize: 'off',
    }),
    verb: 'Erase for good',
    look: 'destructive',
    act: ({ confirm }) => post<Erased>('erase', { type, device, confirm }).then(describeErased),
  };
}

async function relearn(path: string, body: object): Promise<string> {
  const { closed, released } = await post<Relearned>(path, body);
  return `${counted(closed.length, 'incident')} closed, and ${counted(released, 'value')} released.`;
}

function describeErased({ readings, quarantined, incidents, storing }: Erased): string {
  const again = storing ? ' Readings were being stored: if some were its own, erase it again.' : '';
  return `Erased ${counted(readings, 'reading')}, ${counted(incidents, 'incident')} and ${count(quarantined)} from the quarantine.${again}`;
}
