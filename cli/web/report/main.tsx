import { render, type VNode } from 'preact';
import { drawRefusals } from '../charts/activity.js';
import { Chart } from '../charts/chart.js';
import type { Report, StackPage } from '../data.js';
import { count, counted, percent } from '../format.js';
import { Card, Empty, Figures, Masthead, Notice, type Figure } from '../parts/layout.js';
import { PartitionScatter, PartitionTable } from '../parts/partitions.js';
import { MarkedValues } from '../parts/values.js';
import { Devices } from './devices.js';
import { Incidents } from './incidents.js';
import { Rates } from './rates.js';
import { Refusals } from './refusals.js';
import { StackReport } from './stack.js';

function ReplayReport(report: Report): VNode {
  const { source, gate, outcome, frame, notes } = report;
  return (
    <>
      <Masthead title={source}>
        <span class="note">
          Replay · {gate.profile} profile · warm-up of {count(Math.min(gate.warmup, outcome.rows))}
          {frame.clock === 'time' && ' · times in UTC'}
        </span>
      </Masthead>
      <main>
        {gate.observeOnly && (
          <Notice tone="info" title="Observing only.">
            Every readable reading was accepted. The gate would have rejected{' '}
            {count(outcome.flagged)} ({percent(outcome.flagged, outcome.rows)}), and marks each.
          </Notice>
        )}
        {outcome.rows > 0 && <Incidents {...report} />}
        <Counts {...report} />
        {notes.length > 0 && <Notice tone="info" title="Notes on this run" lines={notes} />}
        {outcome.accepted > 0 && <Plots {...report} />}
        {outcome.rows > 0 ? <Refusals {...report} /> : <Empty title="The file has no readings" />}
      </main>
    </>
  );
}

function Counts({ outcome, frame, deviceCount, gate }: Report): VNode {
  const { rows, accepted, rejected, invalid, withheld, suspect } = outcome;
  const share = (part: number): Figure => [count(part), `${percent(part, rows)} of the rows`];
  const devices = deviceCount > 0 ? `, ${counted(deviceCount, 'device')}` : '';
  const figures: Record<string, Figure | false> = {
    Rows: [count(rows), counted(frame.variables.length, 'variable') + devices],
    Accepted: share(accepted),
    Rejected: share(rejected),
    Invalid: share(invalid),
    'Values withheld': gate.enforce === 'value' && [
      count(withheld),
      `and ${count(suspect)} suspect`,
    ],
  };
  return <Figures figures={figures} />;
}

function Plots(report: Report): VNode {
  const { gate, outcome, accepted, refused } = report;
  const points = [...accepted, ...refused];
  const activity = { clock: 'row', periods: report.activity, rejectRate: gate.rejectRate } as const;
  const sample = `A sample of ${count(accepted.length)} accepted and ${counted(refused.length, 'refused reading')}`;
  const note = points.length === outcome.rows ? 'Every reading of the file' : sample;
  return (
    <>
      <div class="columns wide-first">
        <PartitionScatter {...report} points={points} note={note} />
        <Rates {...report} />
      </div>
      <MarkedValues {...outcome} />
      <PartitionTable {...report} />
      <Card
        title="Refusals through the file"
        note="The dashed line is the reject rate that was set"
      >
        <Chart label="The share that was refused, by row" draw={drawRefusals} input={activity} />
      </Card>
      <Devices {...report} />
    </>
  );
}

const report = JSON.parse(document.getElementById('data')?.textContent ?? '') as Report | StackPage;
document.title = `${report.source} · Weir report`;
const page = 'outcome' in report ? <ReplayReport {...report} /> : <StackReport {...report} />;
render(page, document.getElementById('app') as HTMLElement);
