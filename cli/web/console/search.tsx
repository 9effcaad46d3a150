import type { VNode } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';
import type { Overview } from '../data.js';
import { useOverview } from './live.js';

/** By default it filters by a device's name. */
interface Props {
  readonly label?: string;
  readonly placeholder?: string;
  readonly action?: string;
  readonly suggestions?: readonly string[];
  readonly value: string;
  readonly onChange: (text: string) => void;
  /** Is told what has been typed so far. */
  readonly onType?: (text: string) => void;
}

/** A text box that takes effect on Enter. What is being typed outlives a live update. */
export function Search({ value, onChange, onType, ...look }: Props): VNode {
  const known = knownDevices(useOverview());
  const { label = 'Device', placeholder = 'Its exact name', action = 'Filter' } = look;
  const id = useId();
  const [text, setText] = useState(value);
  useEffect(() => setText(value), [value]);
  const submit = (event: Event): void => {
    event.preventDefault();
    onChange(text.trim());
  };
  return (
    <form class="field search" role="search" onSubmit={submit}>
      <label for={id}>{label}</label>
      <div>
        <input
          id={id}
          type="search"
          list={`${id}-known`}
          autocomplete="off"
          spellcheck={false}
          placeholder={placeholder}
          value={text}
          onInput={({ currentTarget: box }) => {
            setText(box.value);
            onType?.(box.value.trim());
            if (box.value === '') onChange('');
          }}
        />
        <button type="submit">{action}</button>
      </div>
      <datalist id={`${id}-known`}>
        {(look.suggestions ?? known).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </form>
  );
}

/** The devices that the overview happens to name. */
export function knownDevices({ status, points }: Overview): string[] {
  const named = [...status.incidents, ...status.devices, ...points];
  return [...new Set(named.flatMap(({ device }) => device ?? []))].sort();
}
