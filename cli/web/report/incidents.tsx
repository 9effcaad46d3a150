import type { VNode } from 'preact';
import { kindInWords, type Incident } from '../../../lib/model/incident.js';
import { Chart, type Drawing } from '../charts/chart.js';
import { clockScale } from '../charts/clock.js';
import type { Report, StackPage } from '../data.js';
import { count, counted, duration, moment } from '../format.js';
import { usePages } from '../parts/controls.js';
import { Card, Name, Stretch, type Span } from '../parts/layout.js';

const PAGE = 8;

/** Each incident as a bar on one time axis, under its sentence. */
export function Incidents({ incidents, span, deviceCount }: Report | StackPage): VNode {
  const { total, open, listed } = incidents;
  const { first, shown, pager } = usePages(listed, PAGE);
  if (!span || deviceCount === 0)
    return <Card title="Incidents" note="To find them, a file needs a device and a time column" />;
  if (total === 0) return <Card title="Incidents" note="None: no sensor had a lasting fault" />;

  const part = `. Showing ${first + 1} to ${first + shown.length}: alarms, then open and longest first`;
  const note = `${counted(total, 'incident')}, with ${count(open)} still open${total > PAGE ? part : ''}`;
  return (
    <Card title={listed[0].kind === 'alarm' ? 'Alarms and incidents' : 'Incidents'} note={note}>
      <ol class="incident-lanes">
        {shown.map((incident) => lane(incident, { from: span[0], to: span[1] }))}
        <li class="lane-axis">
          <Chart label="The time axis of the incidents" draw={drawAxis} input={span} />
        </li>
      </ol>
      {pager}
    </Card>
  );
}

function lane(incident: Incident, span: Span): VNode {
  const { id, device, detail, startedAt, closedAt } = incident;
  const isOpen = closedAt === null;
  const length = isOpen ? 'still open' : `for ${duration(closedAt - startedAt)}`;
  const during = { from: startedAt, to: closedAt ?? Infinity };
  return (
    <li key={id}>
      <div>
        <Name text={device} look="strong" />{' '}
        <span class={isOpen ? 'tag rejected' : 'tag invalid'}>{kindInWords(incident)}</span>{' '}
        <span class="note">{`from ${moment(startedAt)}, ${length}`}</span>
        <Name text={detail} look="line" />
      </div>
      <span class="lane" aria-hidden="true">
        <Stretch of={during} within={span} look={isOpen ? 'bad' : 'suspect'} />
      </span>
    </li>
  );
}

function drawAxis(span: readonly number[]): Drawing {
  const margins = { marginLeft: 0, marginRight: 0, marginTop: 0, marginBottom: 34 };
  return { ...margins, height: 36, x: { ...clockScale('time', span), tickSize: 4 } };
}
