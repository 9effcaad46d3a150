import type { ComponentChildren, VNode } from 'preact';
import { useLocation } from 'preact-iso/router';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Failure } from './states.js';

interface Props {
  readonly title: string;
  readonly error?: string;
  readonly actions: ComponentChildren;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

/** Asks before an action. The browser holds the focus inside it, and Escape closes it. */
export function Dialog({ title, error, actions, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const closer = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    const card = opener?.closest<HTMLElement>('.card');
    dialog.current?.showModal();
    // An action can remove the button that had the focus: the one that led here, or its own.
    return () => void (!opener?.isConnected && card?.focus({ preventScroll: true }));
  }, []);
  // What it asks about is gone once the address changes.
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => close, [useLocation().url]);
  useLayoutEffect(() => {
    if (document.activeElement === document.body) closer.current?.focus();
  });
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      <Failure error={error} />
      {children}
      <footer>
        <button type="button" ref={closer} autofocus onClick={close}>
          Close
        </button>
        {actions}
      </footer>
    </dialog>
  );
}
