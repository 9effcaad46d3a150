import type { ButtonHTMLAttributes, InputHTMLAttributes, VNode } from 'preact';
import { useId, useState } from 'preact/hooks';

export type Choice<Value> = readonly [value: Value, label: string];

interface SelectProps<Value> {
  readonly label: string;
  readonly value: Value;
  readonly choices: readonly Choice<Value>[];
  readonly onChange: (value: Value) => void;
}

export function Select<Value>({ label, value, choices, onChange }: SelectProps<Value>): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={String(value)}
        onChange={({ currentTarget }) => onChange(choices[currentTarget.selectedIndex][0])}
      >
        {choices.map(([choice, text]) => (
          <option key={String(choice)} value={String(choice)}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

/** Each name once, after a choice of none that has the value ''. */
export function anyOf(
  none: string,
  names: readonly (string | null | undefined)[],
): Choice<string>[] {
  return [
    ['', none],
    ...[...new Set(names)].flatMap((name) => (name ? [[name, name] as const] : [])),
  ];
}

export const NUMBER = { type: 'number', step: 'any', required: true } as const;

/** An input inside its label. */
export function field(label: string, input: InputHTMLAttributes): VNode {
  return (
    <label class="field">
      {label}
      <input autocomplete="off" {...input} />
    </label>
  );
}

interface ToggleProps {
  readonly label: string;
  readonly checked: boolean;
  readonly onChange: (checked: boolean) => void;
}

export function Toggle({ label, checked, onChange }: ToggleProps): VNode {
  return (
    <label class="toggle">
      <input type="checkbox" checked={checked} onChange={() => onChange(!checked)} />
      {label}
    </label>
  );
}

/** Something to do, or false while it cannot be done. */
type Act = (() => void) | false;

/** It is never `disabled`, which would drop the keyboard's focus. */
export function Button({ does, ...props }: ButtonHTMLAttributes & { does: Act }): VNode {
  return <button type="button" aria-disabled={!does} onClick={does || undefined} {...props} />;
}

export type PagerLabels = readonly [back: string, forward: string];

export function Pager(props: { labels?: PagerLabels; back: Act; forward: Act }): VNode | null {
  const { labels = ['Previous', 'Next'], back, forward } = props;
  if (!back && !forward) return null;
  return (
    <div class="pager">
      <Button does={back}>{labels[0]}</Button>
      <Button does={forward}>{labels[1]}</Button>
    </div>
  );
}

/** A list, `size` items at a time. */
export function usePages<Item>(
  items: readonly Item[],
  size: number,
  labels?: PagerLabels,
): { first: number; shown: Item[]; pager: VNode } {
  const [first, setFirst] = useState(0);
  const turn = (to: number): Act => to >= 0 && to < items.length && (() => setFirst(to));
  const pager = <Pager labels={labels} back={turn(first - size)} forward={turn(first + size)} />;
  return { first, shown: items.slice(first, first + size), pager };
}
