import type { VNode } from 'preact';
import { anyOf, Select } from '../parts/controls.js';
import { Card } from '../parts/layout.js';
import { Entries } from './entries.js';
import { go, type ViewProps } from './route.js';
import { knownDevices, Search } from './search.js';

const KINDS = [
  ['', 'Everything'],
  ['rejected', 'Rejected readings'],
  ['invalid', 'Invalid readings'],
  ['values', 'Withheld values'],
  ['facts', 'Invalid facts'],
] as const;

/** The filter that each of those stands for. */
const KIND_FILTERS = new Map<string, Record<string, string>>([
  ['rejected', { kind: 'reading', verdict: 'rejected' }],
  ['invalid', { kind: 'reading', verdict: 'invalid' }],
  ['values', { kind: 'value' }],
  ['facts', { kind: 'fact' }],
]);

export function QuarantineView({ overview, params }: ViewProps): VNode {
  const { device = '', variable = '', reason = '', partition = '', show = '' } = params;
  const filter = { device, variable, reason, partition, show };
  const change = (part: Partial<typeof filter>): void => go('quarantine', { ...filter, ...part });
  const query = { device, variable, reason, partition, ...KIND_FILTERS.get(show) };
  const { status } = overview;
  const withheldFor = status.marks.filter(({ withheld }) => withheld).map((mark) => mark.reason);
  const reasons = anyOf('Any', [...Object.keys(status.reasons), ...withheldFor, reason]);
  const variables = anyOf('Any', [...overview.variables.map(({ name }) => name), variable]);
  const homes = anyOf('Any partition', [...overview.partitions.map(({ name }) => name), partition]);
  return (
    <Card title="Quarantine" note="What was refused and why, latest first">
      <div class="filters">
        <Search
          label="Device"
          placeholder="Any"
          action="Filter"
          value={device}
          suggestions={knownDevices(overview)}
          onSubmit={(text) => change({ device: text })}
        />
        <Select<string>
          label="Show"
          value={show}
          choices={KINDS}
          onChange={(to) => change({ show: to })}
        />
        <Select
          label="Variable"
          value={variable}
          choices={variables}
          onChange={(to) => change({ variable: to })}
        />
        <Select
          label="Reason"
          value={reason}
          choices={reasons}
          onChange={(to) => change({ reason: to })}
        />
        <Select
          label="Sent to"
          value={partition}
          choices={homes}
          onChange={(to) => change({ partition: to })}
        />
      </div>
      <Entries key={JSON.stringify(query)} filter={query} overview={overview} />
    </Card>
  );
}
