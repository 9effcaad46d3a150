import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Released } from '../../../lib/client/index.js';
import { blames } from '../charts/blame.js';
import type { QuarantineRow, Frame } from '../data.js';
import { count, counted, quantity, unitOf } from '../format.js';
import { Name, Notice } from '../parts/layout.js';
import { Refusal } from '../parts/refusals.js';
import { post, useAction } from './api.js';
import { Dialog } from './dialog.js';

const REASONS_SHOWN = 3;

interface Props extends Pick<Frame, 'variables'> {
  readonly entries: readonly QuarantineRow[];
  readonly onReleased: (ids: readonly string[]) => void;
  readonly onClose: () => void;
}

/** Shows what would be released, and then what came of it. */
export function ReleaseDialog({ entries, variables, onReleased, onClose }: Props): VNode {
  const [results, setResults] = useState<readonly Released[]>([]);
  const { busy, error, run } = useAction();
  const stored = results.filter((result) => 'partitions' in result);
  const refused = results.flatMap((result) => ('detail' in result ? result.detail : []));
  const waiting = entries.filter(
    ({ id, kind }) => kind !== 'fact' && !stored.some((result) => result.id === id),
  );
  const release = (force: boolean): void =>
    run(async () => {
      const fresh = await post<Released[]>('release', { ids: waiting.map(({ id }) => id), force });
      setResults([...stored, ...fresh]);
      onReleased(fresh.filter((result) => 'partitions' in result).map(({ id }) => id));
    });

  const [first] = entries;
  const partitions = [...new Set(stored.flatMap((result) => result.partitions))];
  const actions = waiting.length > 0 && (
    <>
      <button type="button" aria-disabled={busy} onClick={() => release(true)}>
        Release by force
      </button>
      <button type="button" class="primary" aria-disabled={busy} onClick={() => release(false)}>
        Judge again
      </button>
    </>
  );
  const kinds = new Set(entries.map(({ kind }) => kind));
  const noun = kinds.size > 1 ? 'item' : first.kind;
  const title =
    first.kind === 'fact' ? 'An invalid fact' : `Release ${counted(entries.length, noun)}`;
  return (
    <Dialog {...{ title, error, actions, onClose }}>
      {stored.length > 0 && (
        <Notice tone="info" title={`Released ${counted(stored.length, noun)}`}>
          to {partitions.join(', ')}.
        </Notice>
      )}
      {refused.length > 0 && (
        <Notice tone="warning" title={`${count(refused.length)} refused again:`}>
          {refused.slice(0, REASONS_SHOWN).map((detail, i) => (
            <p key={i}>
              <bdi>{detail}</bdi>
            </p>
          ))}
          {refused.length > REASONS_SHOWN && (
            <p>and {count(refused.length - REASONS_SHOWN)} more</p>
          )}
        </Notice>
      )}
      {entries.length === 1 && <Contents entry={first} variables={variables} />}
      {waiting.length > 0 && (
        <p class="note">
          Judging again stores only what the gate now accepts; a fault that was found in the
          device’s history still stands. Force says that it was real, and stores all that can be
          read. Neither can be undone.
        </p>
      )}
    </Dialog>
  );
}

function Contents({
  entry,
  variables,
}: Pick<Frame, 'variables'> & { entry: QuarantineRow }): VNode {
  const { values, payload, topic, id } = entry;
  return (
    <>
      <div class="quoted">
        <Refusal point={entry} clock="time" />
      </div>
      {payload !== null && <pre>{payload || '(no bytes)'}</pre>}
      <dl class="pairs">
        {values.map(
          (value, i) =>
            (entry.kind !== 'value' || blames(entry, variables[i].name)) && (
              <div key={i} class={blames(entry, variables[i].name) ? 'blamed' : undefined}>
                <dt>
                  <Name text={variables[i].name} />
                </dt>
                <dd>
                  <bdi>{quantity(value, unitOf(variables[i]))}</bdi>
                </dd>
              </div>
            ),
        )}
      </dl>
      <p class="note">
        Sent to{' '}
        <code>
          <bdi>{topic}</bdi>
        </code>
        , kept as <code>{id}</code>
      </p>
    </>
  );
}
