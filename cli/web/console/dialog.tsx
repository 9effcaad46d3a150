import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Notice } from '../parts/layout.js';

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
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      {error !== undefined && (
        <Notice tone="error" title="That failed.">
          {error}
        </Notice>
      )}
      <footer>
        <button type="button" autofocus onClick={() => dialog.current?.close()}>
          Close
        </button>
        {actions}
      </footer>
    </dialog>
  );
}
