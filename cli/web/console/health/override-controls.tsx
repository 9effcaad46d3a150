/** What an operator can change about what is refused, and about who is told. */
import type { Mute } from '../../../../lib/client/index.js';
import type { RegimeView } from '../../../../lib/engine/gate/index.js';
import { moment } from '../../format.js';
import { Notice } from '../../parts/layout.js';
import { link } from '../address.js';
import { field, NUMBER } from '../../parts/controls.js';
import { post } from '../api.js';
import { NOTE, type Control, type Fields } from './ask.js';
import type { Subject } from './sensor-controls.js';

const LENGTH = (
  <div class="length">
    {field('For', { ...NUMBER, name: 'amount', min: 1, defaultValue: 2 })}
    <select name="minutes" aria-label="Unit">
      <option value={1}>minutes</option>
      <option value={60} selected>
        hours
      </option>
      <option value={24 * 60}>days</option>
    </select>
  </div>
);

function minutesOf({ amount, minutes }: Fields): number {
  return Number(amount) * Number(minutes);
}

export function muteDevice({ type, device }: Subject): Control {
  return { ...muting({ type, device }), label: 'Mute', title: `Mute ${device}` };
}

/** In every device type that has the group. */
export function muteGroup(groups: readonly string[]): Control {
  const options = groups.map((group) => <option value={group}>{group}</option>);
  const choice = (
    <label>
      Group<select name="group">{options}</select>
    </label>
  );
  const control = muting({ type: undefined });
  return { ...control, fields: [choice, control.fields], label: 'Mute a group' };
}

function muting(target: Partial<Subject>): Omit<Control, 'label'> {
  return {
    verb: 'Mute',
    says: 'Nobody is notified during this time. Incidents are still recorded, and one that outlasts it is notified then.',
    fields: [
      LENGTH,
      field('Starting at (UTC), if not now', { name: 'from', type: 'datetime-local' }),
      NOTE,
    ],
    async act({ group, from, note, ...length }) {
      const time = { minutes: minutesOf(length), from: from ? Date.parse(`${from}Z`) : undefined };
      const [{ until }] = await post<Mute[]>('mute', {
        ...target,
        ...time,
        group,
        note: note || undefined,
      });
      return `Muted until ${moment(until)} UTC.`;
    },
  };
}

/** @param type Undefined for every device type. */
export function unmute({ scope, name }: Mute, type: string | undefined): Control {
  return {
    label: 'Unmute',
    title: `Unmute ${name}`,
    says: 'Its incidents that are still open are notified now.',
    act: () => post('unmute', { type, [scope]: name }).then(() => 'It is no longer muted.'),
  };
}

export const OBSERVE: Control = {
  label: 'Observe only',
  says: 'Every device type stores all that it can read, bad values too, and only flags what it would have refused. Incidents still open. The gate enforces again by itself afterwards.',
  fields: LENGTH,
  verb: 'Stop enforcing',
  act: (length) =>
    post('observe', { minutes: minutesOf(length) }).then(() => 'The gate is only observing.'),
};

export const ENFORCE: Control = {
  label: 'End it now',
  title: 'End observe-only mode',
  says: 'The gate goes back to what its configuration says. What it has stored stays.',
  verb: 'End it',
  act: () => post('observe', { minutes: null }).then(() => 'The override has ended.'),
};

export function approve({ status, detail }: RegimeView): Control {
  const quarantine = <a href={link('quarantine', { reason: 'outlier' })}>the quarantine</a>;
  const rest = [
    'Those that it has already rejected stay in ',
    quarantine,
    ' until you release them.',
  ];
  const control: Control = {
    label: 'Approve',
    title: 'Approve the new regime',
    quote: detail,
    says: ['The gate will take readings like these as normal. ', rest],
    act: () =>
      post<RegimeView>('adopt').then((own) => [
        `The gate now takes this as normal: ${own.detail}. `,
        rest,
      ]),
  };
  const warning = (
    <Notice tone="warning" title="This looks like a stuck sensor, not a real change.">
      If you approve it, the gate stores the stuck value as a good one. Check the sensor first.
    </Notice>
  );
  const isStuck = status === 'refused';
  return isStuck ? { ...control, fields: warning, verb: 'Approve anyway', look: 'plain' } : control;
}
