import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Page } from '../../../lib/client/index.js';
import type { QuarantineRow } from '../data.js';
import { count } from '../format.js';
import { Button, Toggle } from '../parts/controls.js';
import { Empty } from '../parts/layout.js';
import { Refusal } from '../parts/refusals.js';
import { link, type Params } from './address.js';
import { queries } from './live.js';
import { usePaged } from './paged.js';
import { ReleaseDialog } from './release.js';
import { Loaded } from './states.js';
import type { Choice } from './use-release.js';

/**
 * The quarantine's entries that match a filter, a page at a time.
 * @param props.scope What releasing all that match takes: the filter, with a device that has only been typed.
 */
export function Entries({ filter, scope }: { filter: Params; scope: Params }): VNode {
  const [selected, setSelected] = useState<readonly QuarantineRow[]>([]);
  const [choice, setChoice] = useState<Choice | null>(null);
  const hasSelection = selected.length > 0;
  const { live, cursor, pager } = usePaged<Page<QuarantineRow>>('quarantine', filter, {
    labels: ['Newer', 'Older'],
    onTurn: () => setSelected([]),
    // Rows must not move from under a selection.
    isPaused: hasSelection || choice !== null,
  });
  // A release moves older entries up into this page, so the page is read anew before it is turned.
  const onReleased = (): void => {
    setSelected([]);
    void queries.resetQueries({ queryKey: ['quarantine'] });
  };

  const row = (entry: QuarantineRow): VNode => {
    const others = selected.filter(({ id }) => id !== entry.id);
    const isSelected = others.length < selected.length;
    return (
      <li key={entry.id}>
        <input
          type="checkbox"
          aria-label={`Select: ${entry.detail}`}
          disabled={entry.kind === 'fact'}
          checked={isSelected}
          onChange={() => setSelected(isSelected ? others : [...others, entry])}
        />
        <Refusal point={entry} />
        <Button does={() => setChoice({ rows: [entry] })}>
          {entry.kind === 'fact' ? 'Inspect…' : 'Release…'}
        </Button>
      </li>
    );
  };
  const list = (entries: readonly QuarantineRow[]): VNode[] => [
    <div class="selection">
      <Toggle
        label={
          hasSelection ? `${count(selected.length)} selected; updates are paused` : 'Select all'
        }
        checked={hasSelection}
        onChange={(isOn) => setSelected(isOn ? entries.filter(({ kind }) => kind !== 'fact') : [])}
      />
      <Button does={() => setChoice({ filter: scope })}>Release all that match…</Button>
      <Button class="primary" does={hasSelection && (() => setChoice({ rows: selected }))}>
        Release selected…
      </Button>
    </div>,
    <ul class="rows entries">{entries.map(row)}</ul>,
  ];
  return (
    <>
      <Loaded live={live} what="the quarantine">
        {({ items, next }) => (items.length > 0 ? list(items) : nothing(filter, cursor, next))}
      </Loaded>
      {pager}
      {choice && (
        <ReleaseDialog choice={choice} onReleased={onReleased} onClose={() => setChoice(null)} />
      )}
    </>
  );
}

function nothing(filter: Params, cursor: string, next: string | null): VNode {
  if (next !== null)
    return <Empty title="No match in this stretch">Choose Older to search further back.</Empty>;
  if (cursor !== '') return <Empty title="There is nothing older" />;
  if (!Object.values(filter).some(Boolean))
    return <Empty title="The quarantine is empty">Whatever the gate refuses appears here.</Empty>;
  return (
    <Empty title="Nothing matches">
      <a href={link('quarantine')}>Clear the filters</a>
    </Empty>
  );
}
