import type { VNode } from 'preact';
import { SECOND } from '../../../lib/time.js';
import { drawRefusals, drawThroughput } from '../charts/activity.js';
import { Chart } from '../charts/chart.js';
import type { Overview } from '../data.js';
import { count, counted, duration, number, percent, setting } from '../format.js';
import { Card, Empty, Figures, type Figure } from '../parts/layout.js';
import { PartitionScatter, PartitionTable } from '../parts/partitions.js';
import { Refusal } from '../parts/refusals.js';
import { MarkedValues } from '../parts/values.js';
import { link } from './address.js';
import { DeviceLink } from './health/device-row.js';
import { useOverview } from './live.js';
import { NoReadings } from './states.js';

const LATEST_REFUSALS = 8;

export function OverviewView(): VNode | VNode[] {
  const overview = useOverview();
  const { status, points, activity, gate } = overview;
  if (status.rows === 0) return [<Counts {...overview} />, <NoReadings />];

  const plotted = (verdict: string): string =>
    count(points.filter((point) => point.verdict === verdict).length);
  const note = `A recent sample of ${plotted('accepted')} accepted, and the latest ${plotted('rejected')} in the quarantine`;
  const input = { clock: 'time', periods: activity, rejectRate: gate.rejectRate } as const;
  return (
    <>
      <Counts {...overview} />
      <div class="columns wide-first">
        {status.accepted > 0 && <PartitionScatter {...overview} note={note} />}
        <Latest {...overview} />
      </div>
      <MarkedValues {...status} />
      <PartitionTable {...overview} />
      {activity.length > 0 && (
        <div class="columns">
          <Card title="Throughput" note="One bar for each exchange">
            <Chart label="Readings a second, over time" draw={drawThroughput} input={input} />
          </Card>
          <Card title="Refusals" note="The dashed line is the reject rate that was set">
            <Chart
              label="The share that was refused, over time"
              draw={drawRefusals}
              input={input}
            />
          </Card>
        </div>
      )}
    </>
  );
}

function Counts({ status, gate }: Overview): VNode {
  const { rows, accepted, rejected, invalid, withheld, suspect, recent, snapshot, queues } = status;
  const share = rows > 0 ? `${percent(accepted, rows)} of ${count(rows)}` : 'none judged yet';
  const rate = `${gate.observeOnly ? 'if enforced, ' : ''}last 5 min; set to ${setting(gate.rejectRate)}`;
  const queued = `${counted(queues.inbox + queues.store, 'message')} queued`;
  const [age, unit] = snapshot ? duration(snapshot.ageSeconds * SECOND).split(' ') : ['–'];
  const since = snapshot?.stale
    ? 'stale'
    : snapshot
      ? 'since the last exchange'
      : 'no exchange yet';
  const hasDead = queues.deadLetters > 0;
  const redrive = hasDead ? 'waiting for a redrive' : 'nothing to redrive';
  const figures: Record<string, Figure | false> = {
    Accepted: [count(accepted), share],
    Rejected: [count(rejected), `and ${count(invalid)} invalid`],
    'Values withheld': gate.enforce === 'value' && [
      count(withheld),
      `and ${count(suspect)} suspect`,
    ],
    'Reject rate': [recent.rejectRate === null ? '–' : percent(recent.rejectRate), rate],
    Throughput: [number(recent.perSecond, 2), queued, { unit: 'readings/s' }],
    'Snapshot age': [age, since, { unit, isAlarming: snapshot?.stale }],
    'Dead letters': [count(queues.deadLetters), redrive, { isAlarming: hasDead }],
  };
  return <Figures figures={figures} />;
}

function Latest({ status, points, hasOlderRefusals }: Overview): VNode {
  const worst = status.devices.at(0);
  const note = worst && ['Most is from ', <DeviceLink device={worst.device} type={status.type} />];
  const tools = <a href={link('quarantine')}>See all</a>;
  const refused = points.filter(({ verdict }) => verdict !== 'accepted').slice(0, LATEST_REFUSALS);
  return (
    <Card title="Latest in the quarantine" note={note} tools={tools}>
      {refused.length === 0 && (
        <Empty title={hasOlderRefusals ? 'Nothing recent is waiting' : 'The quarantine is empty'} />
      )}
      <ul class="rows fitted">
        {refused.map((point) => (
          <li>
            <Refusal point={point} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
