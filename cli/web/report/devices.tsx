import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Point, Report } from '../data.js';
import { count, counted } from '../format.js';
import { DeviceRanking, SeriesPanels } from '../parts/devices.js';
import { Card, Empty, Name } from '../parts/layout.js';

export function Devices(report: Report): VNode {
  const { devices, deviceCount, frame, outcome } = report;
  const [chosen, setChosen] = useState(devices.at(0)?.device);
  const card = (title: string, sample: readonly Point[], total: number): VNode => {
    const points = sample.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0));
    const part = points.length < total ? `A sample of ${count(points.length)} from ` : '';
    return (
      <Card title={<Name text={title} />} note={part + counted(total, 'reading')}>
        {points.length > 0 && <SeriesPanels key={title} frame={frame} points={points} />}
        {points.length === 0 && <Empty title="The report has no room for its series" />}
      </Card>
    );
  };
  const view = devices.find(({ device }) => device === chosen);
  if (!view || deviceCount === 1)
    return card('Each variable', [...report.accepted, ...report.refused], outcome.rows);

  const isPart = deviceCount > devices.length;
  const which = isPart ? `The worst ${devices.length} of ${count(deviceCount)}, by` : 'Ranked by';
  return (
    <div class="columns wide-last">
      <Card title="Devices" note={`${which} refused readings and withheld values`}>
        <DeviceRanking devices={devices} chosen={chosen} onChoose={setChosen} />
      </Card>
      {card(view.device, view.series, view.accepted + view.rejected + view.invalid)}
    </div>
  );
}
