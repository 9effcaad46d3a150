/** How every control asks before it acts, and then says what it did. */
import { createContext, type ComponentChildren, type VNode } from 'preact';
import { useContext, useId, useState } from 'preact/hooks';
import { Button, field } from '../../parts/controls.js';
import { Name, Notice, type Parent } from '../../parts/layout.js';
import { Dialog } from '../dialog.js';
import { useAction } from '../live.js';

export type Fields = Partial<Record<string, string>>;

export interface Control {
  /** On the button that opens the dialog. It is also the default of `title` and `verb`. */
  readonly label: string;
  readonly title?: string;
  /** The gate's own words about the matter. */
  readonly quote?: string;
  /** What will happen. */
  readonly says: ComponentChildren;
  readonly fields?: ComponentChildren;
  /** On the button that acts, which has the class `look`. */
  readonly verb?: string;
  readonly look?: 'primary' | 'plain' | 'destructive';
  /** Takes the fields by name, and resolves to what was done, in words. */
  readonly act: (fields: Fields) => Promise<ComponentChildren>;
}

export const NOTE = field('Note, for the record', { name: 'note', maxLength: 200 });

const Asking = createContext<(control: Control) => void>(() => undefined);

/** Holds the dialog above the views, since an action often removes the button that led to it. */
export function ControlHost({ children }: Parent): VNode {
  const [control, setControl] = useState<Control | null>(null);
  return (
    <Asking.Provider value={setControl}>
      {children}
      {control && <ControlDialog {...control} onClose={() => setControl(null)} />}
    </Asking.Provider>
  );
}

/** The button that opens a control's dialog. */
export function Ask({ control }: { control: Control }): VNode {
  const ask = useContext(Asking);
  return <Button does={() => ask(control)}>{control.label}…</Button>;
}

/** A row of buttons. */
export function Actions({ controls }: { controls: readonly Control[] }): VNode {
  const buttons = controls.map((control) => <Ask key={control.label} control={control} />);
  return <div class="actions">{buttons}</div>;
}

function ControlDialog({ onClose, ...control }: Control & { onClose: () => void }): VNode {
  const { label, title = label, verb = label, look = 'primary', quote, says, fields } = control;
  const form = useId();
  const [outcome, setOutcome] = useState<ComponentChildren>(null);
  const { isBusy, error, run } = useAction();
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const given = Object.fromEntries(new FormData(event.target as HTMLFormElement));
    run(() => control.act(given as Fields).then(setOutcome));
  };
  const actions = !outcome && (
    <button type="submit" form={form} class={look} aria-disabled={isBusy}>
      {isBusy ? 'Working…' : verb}
    </button>
  );
  return (
    <Dialog title={title} error={error} actions={actions} onClose={onClose}>
      {outcome ? (
        <Notice tone="info" title="Done.">
          {outcome}
        </Notice>
      ) : (
        <form id={form} onSubmit={submit}>
          {quote && <Name text={quote} look="quoted" />}
          <p>{says}</p>
          {fields}
        </form>
      )}
    </Dialog>
  );
}
