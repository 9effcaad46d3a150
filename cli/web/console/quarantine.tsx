import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { QuarantineRow, EntryPage, Overview } from '../data.js';
import { count } from '../format.js';
import { anyOf, Pager, Select, Toggle } from '../parts/controls.js';
import { Card, Empty } from '../parts/layout.js';
import { Refusal } from '../parts/refusals.js';
import { get, useLive } from './api.js';
import { ReleaseDialog } from './release.js';
import { go, link, type ViewProps } from './route.js';
import { knownDevices, Search } from './search.js';
import { Loaded } from './states.js';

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
      <Entries key={JSON.stringify(filter)} filter={filter} overview={overview} />
    </Card>
  );
}

interface EntriesProps {
  readonly filter: Record<string, string>;
  readonly overview: Overview;
}

function Entries({ filter, overview }: EntriesProps): VNode {
  const [starts, setStarts] = useState<string[]>([]);
  const [selected, setSelected] = useState<readonly QuarantineRow[]>([]);
  const [reviewed, setReviewed] = useState<readonly QuarantineRow[] | null>(null);
  const [released, setReleased] = useState<readonly string[]>([]);

  const { show, ...fields } = filter;
  const kind = KIND_FILTERS.get(show);
  const before = starts.at(-1) ?? '';
  const live = useLive(before, () => get<EntryPage>('quarantine', { ...fields, ...kind, before }), {
    seconds: () => overview.refreshSeconds,
    // Rows must not move from under a selection.
    paused: selected.length > 0 || reviewed !== null,
  });
  const turn = (to: string[]): void => {
    setSelected([]);
    setStarts(to);
  };
  const onReleased = (ids: readonly string[]): void => {
    setReleased([...released, ...ids]);
    setSelected(selected.filter(({ id }) => !ids.includes(id)));
  };

  return (
    <>
      <Loaded live={live} what="the quarantine">
        {({ entries: all, next }) => {
          const entries = all.filter(({ id }) => !released.includes(id));
          const isFiltered = Object.values(filter).some(Boolean);
          return (
            <>
              {entries.length > 0 ? (
                <List {...{ entries, selected }} onSelect={setSelected} onReview={setReviewed} />
              ) : (
                <Nothing
                  isFiltered={isFiltered}
                  hasOlder={next !== null}
                  hasNewer={before !== ''}
                />
              )}
              <Pager
                labels={['Newer', 'Older']}
                onBack={before === '' ? null : () => turn(starts.slice(0, -1))}
                onForward={next === null ? null : () => turn([...starts, next])}
              />
            </>
          );
        }}
      </Loaded>
      {reviewed && (
        <ReleaseDialog
          entries={reviewed}
          variables={overview.variables}
          onReleased={onReleased}
          onClose={() => setReviewed(null)}
        />
      )}
    </>
  );
}

interface ListProps {
  readonly entries: readonly QuarantineRow[];
  readonly selected: readonly QuarantineRow[];
  readonly onSelect: (entries: readonly QuarantineRow[]) => void;
  readonly onReview: (entries: readonly QuarantineRow[]) => void;
}

function List({ entries, selected, onSelect, onReview }: ListProps): VNode {
  const releasable = entries.filter(({ kind }) => kind !== 'fact');
  const isSelected = ({ id }: QuarantineRow): boolean => selected.some((other) => other.id === id);
  const toggle = (entry: QuarantineRow): void =>
    onSelect(
      isSelected(entry) ? selected.filter(({ id }) => id !== entry.id) : [...selected, entry],
    );
  return (
    <>
      <div class="selection">
        <Toggle
          label={
            selected.length > 0
              ? `${count(selected.length)} selected; updates are paused`
              : 'Select all'
          }
          checked={selected.length > 0}
          onChange={(checked) => onSelect(checked ? releasable : [])}
        />
        <button
          type="button"
          class="primary"
          aria-disabled={selected.length === 0}
          onClick={() => selected.length > 0 && onReview(selected)}
        >
          Release selected…
        </button>
      </div>
      <ul class="rows entries">
        {entries.map((entry) => (
          <li key={entry.id}>
            <input
              type="checkbox"
              aria-label={`Select: ${entry.detail}`}
              disabled={entry.kind === 'fact'}
              checked={isSelected(entry)}
              onChange={() => toggle(entry)}
            />
            <Refusal point={entry} clock="time" />
            <button type="button" onClick={() => onReview([entry])}>
              {entry.kind === 'fact' ? 'Inspect…' : 'Release…'}
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

function Nothing(props: { isFiltered: boolean; hasOlder: boolean; hasNewer: boolean }): VNode {
  if (props.hasOlder) {
    return <Empty title="No match in this stretch">Choose Older to search further back.</Empty>;
  }
  if (props.hasNewer) return <Empty title="There is nothing older" />;
  if (!props.isFiltered) {
    return <Empty title="The quarantine is empty">Whatever the gate refuses appears here.</Empty>;
  }
  return (
    <Empty title="Nothing matches">
      <a href={link('quarantine')}>Clear the filters</a>
    </Empty>
  );
}
