import type { VNode } from 'preact';
import { unitOf } from '../../../lib/model/units/recorded.js';
import type { Released } from '../../../lib/client/index.js';
import { blames } from '../charts/blame.js';
import type { QuarantineRow } from '../data.js';
import { count, counted, quantity } from '../format.js';
import { Button } from '../parts/controls.js';
import { Name, Notice } from '../parts/layout.js';
import { Refusal } from '../parts/refusals.js';
import type { Params } from './address.js';
import { Dialog } from './dialog.js';
import { useOverview } from './live.js';
import { useRelease, type Choice } from './use-release.js';

const REASONS_SHOWN = 3;

const ADVICE = {
  readable:
    'Judging again stores only what the gate now accepts; a fault that was found in the device’s history still stands. Force says that it was real, and stores all that can be read. “weir edits” lists a release, and can undo it.',
  unreadable:
    'This could not be read, so there is nothing to store by force. Judging again helps only if the configuration has changed since.',
};

interface Props {
  readonly choice: Choice;
  readonly onReleased: () => void;
  readonly onClose: () => void;
}

/** Shows what would be released, and then what came of it. */
export function ReleaseDialog({ choice, onReleased, onClose }: Props): VNode {
  const release = useRelease(choice, onReleased);
  const { entries, isListed, waiting, results, progress, error, start } = release;
  const only = 'rows' in choice && choice.rows.length === 1 ? choice.rows[0] : null;
  const kinds = new Set(entries.map(({ kind }) => kind));
  const noun = kinds.size === 1 ? entries[0].kind : 'item';
  const title = noun === 'fact' ? 'An invalid fact' : `Release ${counted(entries.length, noun)}`;

  const canForce = waiting.some(({ isReadable }) => isReadable);
  const actions = isListed &&
    waiting.length > 0 && [
      canForce && <Button does={!progress && (() => start(true))}>Release by force</Button>,
      <Button class="primary" does={!progress && (() => start(false))}>
        Judge again
      </Button>,
    ];
  return (
    <Dialog {...{ title, error, actions, onClose }}>
      {'filter' in choice && <Name text={scopeOf(choice.filter)} />}
      {!isListed && error === undefined && <p role="status">Looking for more that match…</p>}
      {progress ? (
        <Notice
          tone="info"
          title={`${count(progress.done)} of ${count(progress.total)} done.`}
          action={<progress aria-label="Release" value={progress.done} max={progress.total} />}
        >
          Closing this stops the release.
        </Notice>
      ) : (
        <Results results={results} noun={noun} />
      )}
      {only && <Contents {...only} />}
      {actions && <p class="note">{canForce ? ADVICE.readable : ADVICE.unreadable}</p>}
    </Dialog>
  );
}

function scopeOf({ device, ...others }: Params): string {
  const terms = Object.entries(others).flatMap(([name, value]) =>
    value ? `, with the ${name} ${value}` : [],
  );
  return `This is all in the quarantine from ${device ? `the device ${device}` : 'every device'}${terms.join('')}.`;
}

function Results({ results, noun }: { results: readonly Released[]; noun: string }): VNode {
  const stored = results.filter((result) => 'partitions' in result);
  const refused = results.flatMap((result) => ('detail' in result ? result.detail : []));
  const reasons = refused.slice(0, REASONS_SHOWN);
  const more = refused.length - reasons.length;
  if (more > 0) reasons.push(`and ${count(more)} more`);
  const partitions = [...new Set(stored.flatMap((result) => result.partitions))];
  return (
    <>
      {stored.length > 0 && (
        <Notice tone="info" title={`Released ${counted(stored.length, noun)}`}>
          to {partitions.join(', ')}.
        </Notice>
      )}
      {refused.length > 0 && (
        <Notice tone="warning" title={`${count(refused.length)} refused again:`} lines={reasons} />
      )}
    </>
  );
}

function Contents(entry: QuarantineRow): VNode {
  const { variables } = useOverview().frame;
  const { kind, values, payload, topic, id } = entry;
  const pairs = values.map((value, i) => {
    const isBlamed = blames(entry, variables[i].name);
    if (kind === 'value' && !isBlamed) return null;
    return (
      <div class={isBlamed ? 'blamed' : undefined}>
        <dt>
          <Name text={variables[i].name} />
        </dt>
        <dd>
          <Name text={quantity(value, unitOf(variables[i]))} />
        </dd>
      </div>
    );
  });
  return (
    <>
      <div class="quoted">
        <Refusal point={entry} />
      </div>
      {payload !== null && <pre>{payload || '(no bytes)'}</pre>}
      <dl class="pairs">{pairs}</dl>
      <p class="note">
        Sent to <code dir="auto">{topic}</code>, kept as <code>{id}</code>
      </p>
    </>
  );
}
