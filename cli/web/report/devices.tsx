import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Point, Report } from '../data.js';
import { count, counted } from '../format.js';
import { DeviceRanking, SeriesPanels } from '../parts/devices.js';
import { Card, Empty, Name } from '../parts/layout.js';

export function Devices({ report }: { report: Report }): VNode {
  const { devices, deviceCount, variables, clock, outcome } = report;
  const [chosen, setChosen] = useState(devices.at(0)?.device);
  const panels = (points: readonly Point[]): VNode => (
    <SeriesPanels
      key={chosen}
      frame={{ variables, clock }}
      points={points.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0))}
    />
  );
  const view = devices.find(({ device }) => device === chosen);
  if (!view || deviceCount === 1) {
    const points = [...report.accepted, ...report.refused];
    return (
      <Card title="Each variable" note={coverage(points.length, outcome.rows)}>
        {panels(points)}
      </Card>
    );
  }

  const { device, series, accepted, rejected, invalid } = view;
  const which =
    deviceCount > devices.length
      ? `The worst ${devices.length} of ${count(deviceCount)}, by`
      : 'Ranked by';
  return (
    <div class="columns wide-last">
      <Card title="Devices" note={`${which} refused readings and withheld values`}>
        <DeviceRanking devices={devices} chosen={chosen} onChoose={setChosen} />
      </Card>
      <Card
        title={<Name text={device} />}
        note={coverage(series.length, accepted + rejected + invalid)}
      >
        {series.length > 0 ? (
          panels(series)
        ) : (
          <Empty title="The report has no room for its series" />
        )}
      </Card>
    </div>
  );
}

function coverage(shown: number, total: number): string {
  const readings = counted(total, 'reading');
  return shown < total ? `A sample of ${count(shown)} from ${readings}` : readings;
}
