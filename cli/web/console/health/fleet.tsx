import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { groupBy } from '../../../../lib/collections.js';
import { INCIDENT_KINDS } from '../../../../lib/config/kinds.js';
import type { Health, IncidentRow } from '../../data.js';
import { counted } from '../../format.js';
import { anyOf, Button, Select } from '../../parts/controls.js';
import { Card, Empty } from '../../parts/layout.js';
import { link, useAddress } from '../address.js';
import { useOverview } from '../live.js';
import { usePaged } from '../paged.js';
import { Search } from '../search.js';
import { Loaded, NoReadings } from '../states.js';
import { Actions } from './ask.js';
import { DeviceRow } from './device-row.js';
import { incidentLine } from './incident-line.js';
import { OverridesCard } from './overrides.js';
import { acknowledging } from './sensor-controls.js';

const STATES = Object.entries({ '': 'Open', closed: 'Closed' });

/** Which devices need a visit. They are of every type, whatever the page's, unless `of` names one. */
export function HealthView(): VNode {
  const { state, kind, of: type, group, device } = useAddress().params;
  const filter = { state, kind, type, group, device };
  const isFiltered = Object.values(filter).some(Boolean);
  const { live, cursor, pager } = usePaged<Health>('health', filter);
  // Alarms, overrides and groups do not depend on the filter, so they stay while another page is read.
  const known = useRef<Health>(undefined);
  const health = (known.current = live.data ?? known.current);
  const [showsFilters, setShowsFilters] = useState(isFiltered);

  // An alarm is about the process, and has its own card above.
  const listed = live.data?.items.filter((own) => isFiltered || own.kind !== 'alarm') ?? [];
  const byDevice = [...groupBy(listed, (own) => `${own.type}/${own.device}`).values()];
  const isAll = !isFiltered && cursor === '' && live.data?.next === null;
  const visits = `${counted(byDevice.length, 'device')} ${byDevice.length === 1 ? 'needs' : 'need'} a visit`;
  const title = isAll && byDevice.length > 0 ? visits : `${state ? 'Closed' : 'Open'} incidents`;
  const tools = (
    <Button aria-expanded={showsFilters} does={() => setShowsFilters(!showsFilters)}>
      Filters
    </Button>
  );
  return (
    <>
      {health && <Alarms {...health.alarms} />}
      <div class="columns wide-first health">
        <Card title={title} note="The most recently found first" tools={tools}>
          {(showsFilters || isFiltered) && <Filters groups={health?.groups ?? []} />}
          <Loaded live={live} what="the incidents">
            {({ next }) => {
              if (byDevice.length > 0) return <Visits byDevice={byDevice} />;
              if (next) return <Empty title="None so far">Next searches further back.</Empty>;
              return isAll ? <AllWell /> : <Empty title="No incident matches" />;
            }}
          </Loaded>
          {pager}
        </Card>
        {health && <OverridesCard {...health} />}
      </div>
    </>
  );
}

function Alarms({ items, next }: Health['alarms']): VNode | null {
  if (items.length === 0) return null;
  const title = `${next === null ? '' : 'More than '}${counted(items.length, 'open alarm')}`;
  const tools = next !== null && <a href={link('health', { kind: 'alarm' })}>See all</a>;
  return (
    <Card title={title} note="The gravest first" tools={tools}>
      <Visits byDevice={items.map((alarm) => [alarm])} />
    </Card>
  );
}

function Filters({ groups }: Pick<Health, 'groups'>): VNode {
  const { types } = useOverview();
  const { field } = useAddress();
  return (
    <div class="filters">
      <Search {...field('device')} />
      <Select label="Show" choices={STATES} {...field('state')} />
      <Select label="Kind" choices={anyOf('Any', INCIDENT_KINDS)} {...field('kind')} />
      {types.length > 1 && <Select label="Type" choices={anyOf('Any', types)} {...field('of')} />}
      {groups.length > 0 && (
        <Select label="Group" choices={anyOf('Any', groups)} {...field('group')} />
      )}
    </div>
  );
}

function Visits({ byDevice }: { byDevice: IncidentRow[][] }): VNode {
  const showsType = useOverview().types.length > 1;
  const rows = byDevice.map((incidents) => {
    const [first] = incidents;
    const place = [showsType && first.type, first.group].filter(Boolean).join(' · ');
    const note = [place, ' ', first.muted && <span class="tag closed">muted</span>];
    const controls = incidents.length === 1 && first.closedAt === null ? acknowledging(first) : [];
    return (
      <DeviceRow key={first.id} of={first} note={note}>
        {incidents.map(incidentLine)}
        {controls.length > 0 && <Actions controls={controls} />}
      </DeviceRow>
    );
  });
  return <ul class="rows visits">{rows}</ul>;
}

function AllWell(): VNode {
  const { status, types } = useOverview();
  if (status.rows === 0 && types.length === 1) return <NoReadings />;
  return (
    <Empty title="No device needs a visit">
      No sensor has an open incident. See{' '}
      <a href={link('health', { state: 'closed' })}>those that closed</a>, or{' '}
      <a href={link('devices')}>every device</a>.
    </Empty>
  );
}
