import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Point } from '../data.js';
import { counted } from '../format.js';
import { DeviceRanking, SeriesPanels } from '../parts/devices.js';
import { Card, Empty, Name } from '../parts/layout.js';
import { link, useAddress } from './address.js';
import { DeviceHealth, Roster } from './health/roster.js';
import { useLive, useOverview } from './live.js';
import { Search } from './search.js';
import { Loaded } from './states.js';
import { summariesOf } from './summaries.js';

export function DevicesView(): VNode {
  const { devices } = useOverview().status;
  const { params, change } = useAddress();
  // The worst device opens first, and stays open when another overtakes it.
  const [worst, setWorst] = useState(devices.at(0)?.device);
  if (worst === undefined && devices.length > 0) setWorst(devices[0].device);
  const chosen = params.device ?? worst;
  const choose = (device: string): void => void (device && change({ device }));
  const back = (
    <a class="back" href={link('devices')}>
      ← All devices
    </a>
  );
  // Another device's buttons must not stand beneath a search's results.
  const isSearch = !params.device && Boolean(params.name || params.state || params.group);
  return (
    <>
      {params.device ? back : <Roster />}
      {!isSearch && (
        <div class={`columns wide-last ${params.device ? 'chosen' : ''}`}>
          <Card title="Most refused" note="Ranked by refused readings and withheld values">
            <Search label="Any device" action="Show" value="" onChange={choose} />
            {devices.length === 0 && <Empty title="No device has had a reading refused" />}
            <DeviceRanking devices={devices} chosen={chosen} onChoose={choose} />
          </Card>
          {chosen && <Device key={chosen} device={chosen} />}
          {!chosen && (
            <Empty title="No device is chosen">Name one to see its latest readings.</Empty>
          )}
        </div>
      )}
    </>
  );
}

function Device({ device }: { device: string }): VNode {
  const { frame, status, gate } = useOverview();
  const live = useLive<Point[]>('series', { device });
  const points = live.data ?? [];
  const refused = points.filter(
    ({ detail, marks }) => detail !== null || marks?.some(({ quality }) => quality === 'bad'),
  );
  const refusals = counted(refused.length, gate.observeOnly ? 'would-be refusal' : 'refusal');
  const note =
    points.length > 0 && `Its latest ${counted(points.length, 'reading')}, with ${refusals}`;
  const tools = [
    <a href={link('health', { device, of: status.type, state: 'closed' })}>Its past incidents</a>,
    <a href={link('review', { device })}>Its whole history</a>,
    <a href={link('quarantine', { device })}>Its quarantine</a>,
    <a href={summariesOf(device)}>Its summaries</a>,
  ];
  const none = <Empty title="No recent readings">The name must be exact.</Empty>;
  return (
    <Card title={<Name text={device} />} note={note} tools={tools}>
      <DeviceHealth device={device} />
      <Loaded live={live} what="its readings">
        {() => (points.length > 0 ? <SeriesPanels frame={frame} points={points} /> : none)}
      </Loaded>
    </Card>
  );
}
