import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { groupBy } from '../../../../lib/collections.js';
import { INCIDENT_KINDS } from '../../../../lib/config/kinds.js';
import type { Overview } from '../../data.js';
import { counted } from '../../format.js';
import type { Health, IncidentRow } from '../../health-data.js';
import { anyOf, Select } from '../../parts/controls.js';
import { Card, Empty, Name } from '../../parts/layout.js';
import { filterFields, link, linkIn, type ViewProps } from '../route.js';
import { knownDevices, Search } from '../search.js';
import { Loaded, NoReadings } from '../states.js';
import { Actions } from './ask.js';
import { IncidentLine } from './incident-line.js';
import { OverridesCard } from './overrides.js';
import { usePaged } from './paged.js';
import { acknowledging } from './sensor-controls.js';

const STATES = [
  ['', 'Open'],
  ['closed', 'Closed'],
] as const;

/** Which devices need a visit, of every type. */
export function HealthView({ overview, params }: ViewProps): VNode {
  const { state = '', kind = '', type = '', group = '', device = '' } = params;
  const filter = { state, kind, type, group, device };
  const isFiltered = Object.values(filter).some(Boolean);
  const { live, isWhole, pager } = usePaged<Health>('health', filter, overview.refreshSeconds);
  // Overrides and groups do not depend on the filter, so they stay while another page is read.
  const known = useRef<Health | undefined>(undefined);
  known.current = live.data ?? known.current;
  const [showsFilters, setShowsFilters] = useState(isFiltered);

  // An alarm is about the process, and has its own card above.
  const listed = live.data?.items.filter((own) => isFiltered || own.kind !== 'alarm') ?? [];
  const byDevice = [...groupBy(listed, (own) => `${own.type}/${own.device}`)];
  const isCounted = byDevice.length > 0 && isWhole && !isFiltered;
  const title = isCounted
    ? `${counted(byDevice.length, 'device')} ${byDevice.length === 1 ? 'needs' : 'need'} a visit`
    : `${state ? 'Closed' : 'Open'} incidents`;
  const tools = (
    <button type="button" aria-expanded={showsFilters} onClick={() => setShowsFilters((on) => !on)}>
      Filters
    </button>
  );
  return (
    <>
      {known.current && (
        <Alarms alarms={known.current.alarms} showsType={overview.types.length > 1} />
      )}
      <div class="columns wide-first health">
        <Card title={title} note="The most recently found first" tools={tools}>
          {(showsFilters || isFiltered) && (
            <Filters {...{ overview, filter }} groups={known.current?.groups ?? []} />
          )}
          <Loaded live={live} what="the incidents">
            {({ next }) => (
              <>
                <ul class="rows visits">
                  {byDevice.map(([key, own]) => (
                    <DeviceRow key={key} incidents={own} showsType={overview.types.length > 1} />
                  ))}
                </ul>
                {byDevice.length === 0 && next !== null && (
                  <Empty title="None so far">Next searches further back.</Empty>
                )}
                {byDevice.length === 0 && next === null && (
                  <Nothing overview={overview} isAll={isWhole && !isFiltered} />
                )}
              </>
            )}
          </Loaded>
          {pager}
        </Card>
        {known.current && <OverridesCard health={known.current} types={overview.types} />}
      </div>
    </>
  );
}

function Alarms({
  alarms: { items, next },
  showsType,
}: {
  alarms: Health['alarms'];
  showsType: boolean;
}): VNode | null {
  if (items.length === 0) return null;
  const title = `${next === null ? '' : 'More than '}${counted(items.length, 'open alarm')}`;
  const tools = next !== null && <a href={link('health', { kind: 'alarm' })}>See all</a>;
  return (
    <Card title={title} note="The gravest first" tools={tools}>
      <ul class="rows visits">
        {items.map((alarm) => (
          <DeviceRow key={alarm.id} incidents={[alarm]} showsType={showsType} />
        ))}
      </ul>
    </Card>
  );
}

interface FiltersProps {
  readonly overview: Overview;
  readonly filter: Record<string, string>;
  readonly groups: readonly string[];
}

function Filters({ overview, filter, groups }: FiltersProps): VNode {
  const field = filterFields('health', filter);
  return (
    <div class="filters">
      <Search
        label="Device"
        placeholder="Its exact name"
        action="Filter"
        suggestions={knownDevices(overview)}
        {...field('device')}
      />
      <Select<string> label="Show" choices={STATES} {...field('state')} />
      <Select label="Kind" choices={anyOf('Any', INCIDENT_KINDS)} {...field('kind')} />
      {overview.types.length > 1 && (
        <Select label="Type" choices={anyOf('Any', overview.types)} {...field('type')} />
      )}
      {groups.length > 0 && (
        <Select label="Group" choices={anyOf('Any', groups)} {...field('group')} />
      )}
    </div>
  );
}

function DeviceRow({
  incidents,
  showsType,
}: {
  incidents: IncidentRow[];
  showsType: boolean;
}): VNode {
  const [{ device, type, group, muted }] = incidents;
  const controls =
    incidents.length === 1 && incidents[0].closedAt === null ? acknowledging(incidents[0]) : [];
  return (
    <li>
      <div>
        <a class="device" href={linkIn(type, 'devices', { device })}>
          <Name text={device} />
        </a>{' '}
        {muted && <span class="tag closed">muted</span>}
        <p class="note">{[showsType && type, group].filter(Boolean).join(' · ')}</p>
      </div>
      <div>
        {incidents.map((incident) => (
          <IncidentLine key={incident.id} incident={incident} />
        ))}
        {controls.length > 0 && <Actions controls={controls} />}
      </div>
    </li>
  );
}

function Nothing({ overview, isAll }: { overview: Overview; isAll: boolean }): VNode {
  if (!isAll) return <Empty title="No incident matches" />;
  const { status, types, topic } = overview;
  return status.rows === 0 && types.length === 1 ? (
    <NoReadings topic={topic} />
  ) : (
    <Empty title="No device needs a visit">
      No sensor has an open incident. See{' '}
      <a href={link('health', { state: 'closed' })}>those that closed</a>, or{' '}
      <a href={link('devices')}>every device</a>.
    </Empty>
  );
}
