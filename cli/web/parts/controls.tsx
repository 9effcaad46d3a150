import type { VNode } from 'preact';
import { useId } from 'preact/hooks';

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
export function anyOf(none: string, names: readonly string[]): Choice<string>[] {
  const distinct = [...new Set(names)].filter(Boolean);
  return [['', none], ...distinct.map((name) => [name, name] as const)];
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

interface PagerProps {
  readonly labels: readonly [back: string, forward: string];
  /** Null where there is no such page. */
  readonly onBack: (() => void) | null;
  readonly onForward: (() => void) | null;
}

/** Its buttons are never `disabled`, which would drop the keyboard's focus on the last page. */
export function Pager({ labels, onBack, onForward }: PagerProps): VNode | null {
  if (!onBack && !onForward) return null;
  return (
    <div class="pager">
      {[onBack, onForward].map((turn, i) => (
        <button key={i} type="button" aria-disabled={!turn} onClick={() => turn?.()}>
          {labels[i]}
        </button>
      ))}
    </div>
  );
}
