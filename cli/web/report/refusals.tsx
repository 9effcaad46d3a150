import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { sum } from '../../../lib/maths/numbers.js';
import type { Report } from '../data.js';
import { count } from '../format.js';
import { anyOf, Select, usePages } from '../parts/controls.js';
import { Card, Empty } from '../parts/layout.js';
import { Refusal } from '../parts/refusals.js';

const PAGE = 12;

export function Refusals({ refused, outcome, frame, activity }: Report): VNode {
  const [reason, setReason] = useState('');
  const [device, setDevice] = useState('');
  const matching = refused.filter(
    (point) => (!reason || point.reason === reason) && (!device || point.device === device),
  );
  const partial = sum(activity.map((period) => period.partial ?? 0));
  const total = outcome.rejected + outcome.invalid + outcome.flagged + partial;
  const byReason = Object.entries(outcome.reasons).map(([name, n]) => `${name} ${count(n)}`);
  if (partial > 0) byReason.push(`${count(partial)} accepted with a bad value`);
  const whole = total === 1 ? 'Only' : 'All';
  const which = refused.length < total ? `A sample of ${count(refused.length)} from` : whole;
  const note = total > 0 && `${which} ${count(total)}: ${byReason.join(', ')}`;

  const reasons = anyOf('Any', refused.map((point) => point.reason).sort());
  const devices = anyOf('Any', refused.map((point) => point.device).sort());
  const tools = total > 0 && [
    <Select label="Reason" value={reason} choices={reasons} onChange={setReason} />,
    devices.length > 2 && (
      <Select label="Device" value={device} choices={devices} onChange={setDevice} />
    ),
  ];
  return (
    <Card title="What was refused, and why" note={note} tools={tools}>
      {matching.length === 0 && (
        <Empty title={total > 0 ? 'Nothing matches' : 'Nothing was refused'} />
      )}
      <List key={JSON.stringify([reason, device])} frame={frame} refused={matching} />
    </Card>
  );
}

function List({ refused, frame: { clock } }: Pick<Report, 'refused' | 'frame'>): VNode[] {
  const { shown, pager } = usePages(refused, PAGE, ['Earlier', 'Later']);
  const items = shown.map((point) => (
    <li>
      <Refusal point={point} clock={clock} />
    </li>
  ));
  return [<ul class="rows paired">{items}</ul>, pager];
}
