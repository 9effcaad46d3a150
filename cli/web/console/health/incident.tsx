import type { VNode } from 'preact';
import { unitOf } from '../../../../lib/model/units/recorded.js';
import { measuredIn } from '../../charts/series.js';
import type { IncidentChart, IncidentRow, Point } from '../../data.js';
import { count, counted, moment, number, quantity } from '../../format.js';
import { Panels } from '../../parts/devices.js';
import { Card, Empty, Name } from '../../parts/layout.js';
import { Table, type Column } from '../../parts/table.js';
import { link, useAddress } from '../address.js';
import { useLive, useOverview } from '../live.js';
import { Loaded } from '../states.js';
import { Actions } from './ask.js';
import { Course } from './incident-line.js';
import { muteDevice } from './override-controls.js';
import { incidentControls } from './sensor-controls.js';

/** It reads four devices' series, so it is asked for only once in this many refreshes. */
const REFRESHES_APART = 6;
/** An incident of a whole device draws at most this many of its variables. */
const PANELS = 3;

export function IncidentView(): VNode {
  const { id } = useAddress().params;
  const seconds = REFRESHES_APART * useOverview().refreshSeconds;
  const live = useLive<IncidentChart>('incident', { id }, { seconds: () => seconds });
  return (
    <>
      <a class="back" href={link('health')}>
        ← All incidents
      </a>
      <Loaded live={live} what="the incident">
        {(chart) => [
          <Heading {...chart.incident} />,
          <div class="columns wide-first">
            <Readings {...chart} />
            <Withheld {...chart} />
          </div>,
        ]}
      </Loaded>
    </>
  );
}

function Heading(incident: IncidentRow): VNode {
  const { type, device, detail, readings, muted } = incident;
  const tools = <a href={link('devices', { type, device })}>The device</a>;
  return (
    <Card title={<Name text={device} />} tools={tools}>
      <div class="incident">
        <Name text={detail} />
        <p class="note">
          {muted && <span class="tag closed">muted</span>} <Course {...incident} />.{' '}
          {readings > 0 && `${counted(readings, 'reading')} showed it.`}
        </p>
      </div>
      <Actions controls={[...incidentControls(incident), muteDevice(incident)]} />
    </Card>
  );
}

function Readings(chart: IncidentChart): VNode {
  const { incident, frame, points, peers, expected } = chart;
  const { type, device, variable, startedAt } = incident;
  const shown = measuredIn(frame, points)
    .filter((i) => variable === null || frame.variables[i].name === variable)
    .slice(0, PANELS);
  if (shown.length === 0) return <Empty title="No value from that time can be drawn" />;

  const tools = <a href={link('review', { type, device, variable })}>Its whole history</a>;
  const others = peers.map((peer) => peer.device).join(', ');
  const note = [
    chart.from > startedAt ? `These are its last readings. It began at ${moment(startedAt)}.` : '',
    others ? `Beside ${others}.` : 'It has no healthy peer.',
    chart.withheld.length === 0 ? 'None of these values is withheld for this incident.' : '',
  ].join(' ');
  const keys = {
    stroke: 'This device',
    'stroke peer': peers.length > 0 && 'Peers',
    band: expected && `Expected: ${expected.map((end) => number(end)).join(' to ')}`,
    during: 'The incident',
    cross: 'Bad',
    ring: 'Suspect',
  };
  return (
    <Card title="Its readings" note={note} tools={tools}>
      <Panels series={chart} keys={keys} shown={shown} about={() => 'around the incident'} />
    </Card>
  );
}

function Withheld({ incident, frame, withheld }: IncidentChart): VNode | null {
  const { type, device, variable } = incident;
  const index = frame.variables.findIndex(({ name }) => name === variable);
  if (index < 0 || withheld.length === 0) return null;
  const columns: Column<Point>[] = [
    ['Time', ({ time }) => moment(time)],
    ['Reason', ({ marks }) => marks?.find((mark) => mark.variable === variable)?.reason],
    ['Value', ({ values }) => quantity(values[index], unitOf(frame.variables[index])), 'number'],
  ];
  const tools = <a href={link('quarantine', { type, device })}>Its quarantine</a>;
  return (
    <Card title="Withheld values" note={`${count(withheld.length)} in the chart`} tools={tools}>
      <Table label="Withheld values" rows={withheld} columns={columns} />
    </Card>
  );
}
