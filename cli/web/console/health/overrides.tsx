import type { ComponentChildren, VNode } from 'preact';
import { groupBy } from '../../../../lib/collections.js';
import type { Health } from '../../data.js';
import { moment } from '../../format.js';
import { Card, Name } from '../../parts/layout.js';
import { useOverview } from '../live.js';
import { Actions, Ask, type Control } from './ask.js';
import { ENFORCE, muteGroup, OBSERVE, unmute } from './override-controls.js';

/** All that keeps the gate from refusing a value, or from telling of an incident. */
export function OverridesCard({ overrides, observingTypes, groups }: Health): VNode {
  const { observeUntil, mutes } = overrides;
  const showsType = useOverview().types.length > 1;
  const rows: VNode[] = [];
  if (observeUntil !== null)
    rows.push(row('The whole stack only observes', [`Until ${moment(observeUntil)}`], ENFORCE));
  if (observingTypes.length > 0)
    rows.push(row('Observe-only in the configuration', [`For ${observingTypes.join(', ')}`]));
  // Muting a group makes one mute in each device type, and those are shown as one.
  const alike = groupBy(mutes, ({ type, ...rest }) =>
    JSON.stringify([rest.scope === 'device' && type, rest]),
  );
  for (const [mute, ...others] of alike.values()) {
    const type = others.length === 0 ? mute.type : undefined;
    const what = [
      `Muted: ${mute.scope} `,
      <Name text={mute.name} />,
      showsType && type && ` (${type})`,
    ];
    const start = mute.from > Date.now() ? `From ${moment(mute.from)} until` : 'Until';
    rows.push(row(what, [`${start} ${moment(mute.until)}`, mute.note ?? ''], unmute(mute, type)));
  }
  return (
    <Card
      title="Overrides"
      note={rows.length === 0 && 'None: the gate enforces, and nothing is muted'}
    >
      <ul class="rows overrides">{rows}</ul>
      <Actions controls={groups.length > 0 ? [muteGroup(groups), OBSERVE] : [OBSERVE]} />
    </Card>
  );
}

function row(what: ComponentChildren, notes: readonly string[], ending?: Control): VNode {
  return (
    <li>
      <div>{[what, notes.map((note) => <Name text={note} look="note line" />)]}</div>
      {ending && <Ask control={ending} />}
    </li>
  );
}
