import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { anyOf, Select } from '../parts/controls.js';
import { Card } from '../parts/layout.js';
import { useAddress } from './address.js';
import { Entries } from './entries.js';
import { useOverview } from './live.js';
import { Search } from './search.js';

/** Each is a kind of entry, and then perhaps a verdict. */
const KINDS = Object.entries({
  '': 'Everything',
  'reading-rejected': 'Rejected readings',
  'reading-invalid': 'Invalid readings',
  value: 'Withheld values',
  fact: 'Invalid facts',
});

export function QuarantineView(): VNode {
  const { status, frame, partitions } = useOverview();
  const { params, field } = useAddress();
  const { device, variable, reason, partition, show = '' } = params;
  const [kind, verdict] = show.split('-');
  const filter = { device, variable, reason, partition, kind, verdict };
  const [typed, setTyped] = useState(device);
  useEffect(() => setTyped(device), [device]);
  const withheldFor = status.marks.filter(({ withheld }) => withheld).map((mark) => mark.reason);
  const reasons = anyOf('Any', [...Object.keys(status.reasons), ...withheldFor, reason]);
  const variables = anyOf('Any', [...frame.variables.map(({ name }) => name), variable]);
  const homes = anyOf('Any partition', [...partitions.map(({ name }) => name), partition]);
  return (
    <Card title="Quarantine" note="What was refused and why, latest first">
      <div class="filters">
        <Search placeholder="Any" onType={setTyped} {...field('device')} />
        <Select label="Show" choices={KINDS} {...field('show')} />
        <Select label="Variable" choices={variables} {...field('variable')} />
        <Select label="Reason" choices={reasons} {...field('reason')} />
        <Select label="Sent to" choices={homes} {...field('partition')} />
      </div>
      <Entries key={JSON.stringify(filter)} filter={filter} scope={{ ...filter, device: typed }} />
    </Card>
  );
}
