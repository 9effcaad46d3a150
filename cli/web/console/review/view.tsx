import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { DeviceInfo, Page } from '../../../../lib/client/index.js';
import type { Doubt } from '../../../../lib/client/review/queue.js';
import { unitOf } from '../../../../lib/model/units/recorded.js';
import { holdsNumbers } from '../../../../lib/config/kinds.js';
import { labelOf } from '../../format.js';
import { anyOf, Select } from '../../parts/controls.js';
import { Card, Empty } from '../../parts/layout.js';
import { get } from '../api.js';
import { go, link, type Params, type ViewProps } from '../route.js';
import { knownDevices, Search } from '../search.js';
import { useLive } from '../use-live.js';
import { selecting, type Proposal, type Span } from './proposal.js';
import { QueueCard } from './queue.js';
import { SensorReview } from './sensor.js';

/** A stretch is opened with at least this many of its device's readings on each side. */
const AROUND = 100;

export function ReviewView({ overview, params }: ViewProps): VNode {
  const roster = useLive('roster', () => get<Page<DeviceInfo>>('devices'), { seconds: () => 60 });
  const names = [
    ...new Set([
      ...(roster.data?.items.map(({ device }) => device) ?? []),
      ...knownDevices(overview),
    ]),
  ];
  const variables = overview.variables.filter((own) => holdsNumbers(own) || own.type === 'binary');
  const variable = variables.find(({ name }) => name === params.variable) ?? variables.at(0);
  const device = params.device ?? names.at(0);
  const sensor = device !== undefined && variable ? { device, variable: variable.name } : undefined;
  const others = names.filter((name) => name !== device);
  const peer =
    params.peer === NO_PEER
      ? undefined
      : (others.find((name) => name === params.peer) ??
        others.find((name) => name > (device ?? '')) ??
        others.at(-1));

  const [span, setSpan] = useState(spanOf(params));
  const [proposal, setProposal] = useState<Proposal | null>(null);
  useEffect(() => setSpan(spanOf(params)), [params.from, params.to, device, variable?.name]);
  const paramsWith = (range: Span | null, changes?: Params): Params => ({
    ...{ ...sensor, peer: params.peer, from: range?.from.toString(), to: range?.to.toString() },
    ...changes,
  });
  const zoom = (to: Span | null): void => {
    setSpan(to);
    // Zooming is no step for the back button, and a reload or a link keeps it all the same.
    history.replaceState(null, '', link('review', paramsWith(to)));
  };
  const change = (changes: Params): void => {
    // The selection stays for the device's other variables, which a fault often takes along.
    setProposal(changes.device === undefined && proposal ? selecting(proposal) : null);
    go('review', paramsWith(span, changes));
    document.querySelector<HTMLElement>('.review .card')?.focus({ preventScroll: true });
  };
  const open = (stretch: Doubt): void => {
    const margin = Math.max(stretch.to - stretch.from, AROUND * stretch.interval, 1000);
    const around = { from: stretch.from - margin, to: stretch.to + margin };
    setSpan(around);
    setProposal(selecting(stretch));
    go('review', paramsWith(around, { device: stretch.device, variable: stretch.variable }));
  };

  return (
    <div class="columns review">
      <Card title="Review">
        <div class="filters">
          <Search
            label="Device"
            placeholder="Its exact name"
            action="Show"
            value={device ?? ''}
            suggestions={names}
            onChange={(name) => name && change({ device: name })}
          />
          <Select
            label="Variable"
            value={variable?.name ?? ''}
            choices={variables.map((own) => [own.name, labelOf(own)] as const)}
            onChange={(name) => change({ variable: name })}
          />
          <Select
            label="Peer"
            value={peer ?? ''}
            choices={anyOf('None', others)}
            onChange={(name) => change({ peer: name || NO_PEER })}
          />
        </div>
        {sensor && variable ? (
          <SensorReview
            key={JSON.stringify(sensor)}
            {...{ sensor, peer, span, proposal }}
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

/** No device has this name. */
const NO_PEER = ' ';

function spanOf(params: Params): Span | null {
  const [from, to] = [Number(params.from), Number(params.to)];
  return from < to ? { from, to } : null;
}
