import type { ComponentChildren, VNode } from 'preact';
import type { DeviceInfo, Page } from '../../../../lib/client/index.js';
import { unitOf } from '../../../../lib/model/units/recorded.js';
import { ago, duration, moment, quantity } from '../../format.js';
import { anyOf, Select } from '../../parts/controls.js';
import { Card, Empty, Name } from '../../parts/layout.js';
import { useAddress } from '../address.js';
import { useLive, useOverview } from '../live.js';
import { usePaged } from '../paged.js';
import { Search } from '../search.js';
import { Loaded } from '../states.js';
import { Actions } from './ask.js';
import { DeviceRow } from './device-row.js';
import { incidentLine } from './incident-line.js';
import { muteDevice, unmute } from './override-controls.js';
import { erase, recalibrate, retire } from './sensor-controls.js';

const STATES = Object.entries({
  '': 'In service',
  failing: 'With an incident',
  healthy: 'Healthy',
  retired: 'Retired',
});

/** Every device of the type, by name. */
export function Roster(): VNode {
  const { groups } = useOverview();
  const { params, field } = useAddress();
  const { name: search, state, group } = params;
  const { live, pager } = usePaged<Page<DeviceInfo>>('devices', { search, state, group });
  const row = (info: DeviceInfo): VNode => (
    <DeviceRow key={`${info.type} ${info.device}`} of={info} note={<Heard {...info} />}>
      <Condition {...info} />
    </DeviceRow>
  );
  return (
    <Card title="Devices" note="By name">
      <div class="filters">
        <Search label="Name" placeholder="Any part of it" suggestions={[]} {...field('name')} />
        <Select label="State" choices={STATES} {...field('state')} />
        {groups.length > 0 && (
          <Select label="Group" choices={anyOf('Any', groups)} {...field('group')} />
        )}
      </div>
      <Loaded live={live} what="the devices">
        {({ items, next }) => {
          if (items.length > 0) return <ul class="rows visits">{items.map(row)}</ul>;
          return <Empty title={next === null ? 'No device matches' : 'None so far'} />;
        }}
      </Loaded>
      {pager}
    </Card>
  );
}

/** How one device is doing, and its controls. Nothing for one that has not been heard. */
export function DeviceHealth({ device }: { device: string }): VNode | null {
  const info = useLive<DeviceInfo | null>('device', { device }).data;
  if (!info) return null;
  const muting = info.mute ? unmute(info.mute, info.type) : muteDevice(info);
  const retiring = info.retiredAt === null ? [retire(info)] : [];
  return (
    <>
      <p class="note">
        <Heard {...info} />
      </p>
      <Condition {...info} />
      <Actions controls={[recalibrate(info), muting, ...retiring, erase(info)]} />
    </>
  );
}

function Heard({ lastHeard, type, group, mute, retiredAt }: DeviceInfo): ComponentChildren {
  const { status } = useOverview();
  return (
    <>
      <span title={moment(lastHeard)}>Heard {ago(lastHeard)}</span>
      {type !== status.type && ` · ${type}`}
      {group !== null && ` · ${group}`}{' '}
      {mute && <span class="tag closed">muted until {moment(mute.until)}</span>}{' '}
      {retiredAt !== null && <span class="tag closed">retired</span>}
    </>
  );
}

/** Its latest values and its open incidents. A device may send each variable in a message of its own. */
function Condition({ type, lastReading: last, current, incidents }: DeviceInfo): VNode {
  const { status, frame } = useOverview();
  const latest = new Map(Object.entries(current));
  for (const [name, value] of Object.entries(last?.values ?? {}))
    latest.set(name, { value, time: last?.time ?? 0, quality: last?.qualities[name] ?? 'good' });
  const variables = type === status.type ? frame.variables : [];
  const units = new Map(variables.map((variable) => [variable.name, unitOf(variable)]));
  const values = [...latest].map(([name, { value, time, quality }]) => (
    <span key={name} class={quality}>
      <Name text={name} look="muted" /> <Name text={quantity(value, units.get(name))} />
      {quality !== 'good' && ` (${quality})`}
      {last && time < last.time && <span class="note"> {duration(last.time - time)} before</span>}
    </span>
  ));
  return (
    <div>
      <p class="last-reading">
        {values}
        <span class="note">{last ? `at ${moment(last.time)}` : 'No reading could be read'}</span>
      </p>
      {incidents.map(incidentLine)}
    </div>
  );
}
