/** What can be said of the selected stretch. The chart shows the result before it is made. */
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { History } from '../../../../lib/client/review/history.js';
import { iso } from '../../../../lib/time.js';
import { count, counted } from '../../format.js';
import { Button, field, NUMBER } from '../../parts/controls.js';
import { post } from '../api.js';
import { useAction, useLive } from '../live.js';
import { Failure } from '../states.js';
import { useKeys } from './keys.js';
import { ACTIONS, requestOf, type Action, type Proposal, type Sensor } from './proposal.js';

interface Props {
  readonly sensor: Sensor;
  readonly proposal: Proposal;
  readonly onChange: (proposal: Proposal | null) => void;
}

/** One fault often needs the same words for several variables. */
let lastNote = '';

export function Editor({ sensor, proposal, onChange }: Props): VNode {
  const { from, to, action } = proposal;
  const query = { ...sensor, from, to, slices: 1 };
  const counts = useLive<History>('history', query, { seconds: () => 60 }).data?.counts;
  const { isBusy, error, run } = useAction();
  const [note, setNote] = useState(lastNote);
  const form = useRef<HTMLFormElement>(null);
  const actions = Object.keys(ACTIONS) as Action[];
  const change = (changes: Partial<Proposal>): void => onChange({ ...proposal, ...changes });
  const choose = (chosen?: Action) => () => change({ action: chosen });
  useKeys({
    ...Object.fromEntries(actions.map((own) => [ACTIONS[own].key, choose(own)])),
    Escape: action ? choose() : () => onChange(null),
  });
  useLayoutEffect(() => {
    const first = form.current?.querySelector<HTMLInputElement>('[name=offset], [name=note]');
    first?.focus({ preventScroll: true });
    first?.select();
  }, [action]);

  const submit = (event: Event): void => {
    event.preventDefault();
    if (!action) return;
    const [path, body] = requestOf(proposal);
    run(async () => {
      await post(path, { ...sensor, ...body, note: note.trim() || 'Reviewed in the console' });
      lastNote = note;
      onChange(null);
    });
  };
  const term = (name: 'scale' | 'offset' | 'drift', label: string): VNode => {
    const onInput = withNumber((value) => change({ [name]: value }));
    return field(label, { ...NUMBER, name, defaultValue: proposal[name], onInput });
  };
  return (
    <form ref={form} class="editor" aria-label="The selected stretch" onSubmit={submit}>
      <div class="tools">
        {timeField('From', from, (time) => time < to && change({ from: time }))}
        {timeField('Through', to - 1, (time) => time >= from && change({ to: time + 1 }))}
        <span class="note" role="status">
          {counts &&
            `${counted(counts.values, 'value')}: ${count(counts.bad)} bad and ${count(counts.suspect)} suspect`}
        </span>
      </div>
      <div class="tools">
        {actions.map((own) => (
          <Button
            aria-pressed={own === action}
            aria-keyshortcuts={ACTIONS[own].key}
            does={choose(own)}
          >
            {ACTIONS[own].label} <kbd aria-hidden="true">{ACTIONS[own].key}</kbd>
          </Button>
        ))}
      </div>
      {action && (
        <div class="tools">
          {action === 'correct' && [
            term('scale', 'Multiply by'),
            term('offset', 'Add'),
            term('drift', 'Drift at the end'),
          ]}
          {field('Note', {
            name: 'note',
            maxLength: 200,
            value: note,
            onInput: ({ currentTarget }) => setNote(currentTarget.value),
          })}
          <button type="submit" class="primary" aria-disabled={isBusy}>
            {isBusy ? 'Working…' : 'Apply'}
          </button>
          {counts && <span class="note">{effectOf(action, counts)}</span>}
        </div>
      )}
      <Failure error={error} />
    </form>
  );
}

function effectOf(action: Action, { values, bad }: History['counts']): string {
  if (action === 'bad') return `It withholds ${count(values - bad)} more.`;
  if (action === 'correct') return `It changes ${counted(values - bad, 'clean value')}.`;
  if (action === 'rest')
    return `It passes ${count(values - bad)}, and leaves ${count(bad)} withheld.`;
  return bad > 0 ? `It lets ${counted(bad, 'withheld value')} into the clean data.` : '';
}

/** In UTC. */
function timeField(label: string, time: number, use: (time: number) => void): VNode {
  const value = iso(time).slice(0, 19);
  return field(label, { type: 'datetime-local', step: 1, value, onChange: withNumber(use) });
}

/** Passes on a field's number, unless it is only half typed. */
function withNumber(use: (value: number) => void): (event: Event) => void {
  return ({ currentTarget }) => {
    const { valueAsNumber } = currentTarget as HTMLInputElement;
    if (Number.isFinite(valueAsNumber)) use(valueAsNumber);
  };
}
