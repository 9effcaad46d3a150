import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DeviceInfo, Page } from '../../../../lib/client/index.js';
import type { Doubt } from '../../../../lib/client/review/queue.js';
import { unitOf } from '../../../../lib/model/units/recorded.js';
import { holdsNumbers } from '../../../../lib/config/kinds.js';
import { labelOf } from '../../format.js';
import { anyOf, Select } from '../../parts/controls.js';
import { Card, Empty, type Span } from '../../parts/layout.js';
import { useAddress, type Params } from '../address.js';
import { useLive, useOverview } from '../live.js';
import { knownDevices, Search } from '../search.js';
import { selecting, type Proposal } from './proposal.js';
import { QueueCard } from './queue.js';
import { SensorReview } from './sensor.js';

/** A stretch is opened with at least this many of its device's readings on each side. */
const AROUND = 100;
/** No device has this name. */
const NO_PEER = ' ';

export function ReviewView(): VNode {
  const overview = useOverview();
  const { params, change } = useAddress();
  const roster = useLive<Page<DeviceInfo>>('devices', {}, { seconds: () => 60 }).data?.items ?? [];
  const names = [...new Set([...roster.map(({ device }) => device), ...knownDevices(overview)])];
  const variables = overview.frame.variables.filter(
    (own) => holdsNumbers(own) || own.type === 'binary',
  );
  const variable = variables.find(({ name }) => name === params.variable) ?? variables.at(0);
  const device = params.device ?? names.at(0) ?? '';
  const sensor = device && variable ? { device, variable: variable.name } : undefined;
  const others = names.filter((name) => name !== device);
  const nextByName = others.find((name) => name > device) ?? others.at(-1);
  const peer =
    params.peer === NO_PEER
      ? undefined
      : (others.find((name) => name === params.peer) ?? nextByName);
  const [from, to] = [Number(params.from), Number(params.to)];

  const [proposal, setProposal] = useState<Proposal | null>(null);
  // Zooming is no step for the back button, and a reload or a link keeps it all the same.
  const zoom = (span: Span | null): void => change({ from: span?.from, to: span?.to }, true);
  const choose = (changes: Params): void => {
    // The selection stays for the device's other variables, which a fault often takes along.
    setProposal(changes.device === undefined && proposal ? selecting(proposal) : null);
    change({ ...sensor, ...changes });
    document.querySelector<HTMLElement>('.review .card')?.focus({ preventScroll: true });
  };
  const open = (stretch: Doubt): void => {
    const margin = Math.max(stretch.to - stretch.from, AROUND * stretch.interval, 1000);
    const around = { from: stretch.from - margin, to: stretch.to + margin };
    setProposal(selecting(stretch));
    change({ device: stretch.device, variable: stretch.variable, ...around });
  };

  return (
    <div class="columns review">
      <Card title="Review">
        <div class="filters">
          <Search
            action="Show"
            value={device}
            suggestions={names}
            onChange={(name) => name && choose({ device: name })}
          />
          <Select
            label="Variable"
            value={variable?.name ?? ''}
            choices={variables.map((own) => [own.name, labelOf(own)] as const)}
            onChange={(name) => choose({ variable: name })}
          />
          <Select
            label="Peer"
            value={peer ?? ''}
            choices={anyOf('None', others)}
            onChange={(name) => choose({ peer: name || NO_PEER })}
          />
        </div>
        {sensor && variable ? (
          <SensorReview
            key={JSON.stringify(sensor)}
            {...{ sensor, peer, proposal }}
            span={from < to ? { from, to } : null}
            unit={unitOf(variable)}
            onZoom={zoom}
            onPropose={setProposal}
          />
        ) : (
          <Empty title="There are no numbers to review yet" />
        )}
      </Card>
      <QueueCard sensor={sensor} onOpen={open} />
    </div>
  );
}
