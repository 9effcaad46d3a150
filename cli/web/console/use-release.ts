import { useEffect, useRef, useState } from 'preact/hooks';
import type { Page, Released } from '../../../lib/client/index.js';
import { chunks } from '../../../lib/collections.js';
import type { QuarantineRow, Releasable } from '../data.js';
import type { Params } from './address.js';
import { get, post } from './api.js';
import { useAction } from './live.js';

/** Entries in one request, and so in one step of the progress bar. */
const STEP = 50;

/** What to release: some rows, or all that a filter matches. */
export type Choice = { readonly rows: readonly QuarantineRow[] } | { readonly filter: Params };

export interface Release {
  /** A filter's matches are listed first, so that nothing that arrives later is released unseen. */
  readonly entries: readonly Releasable[];
  readonly isListed: boolean;
  /** Those that can be released, and have not been. */
  readonly waiting: readonly Releasable[];
  readonly results: readonly Released[];
  readonly progress: { readonly done: number; readonly total: number } | null;
  readonly error?: string;
  readonly start: (force: boolean) => void;
}

/** Releases a choice step by step, and stops after the current step when its component goes. */
export function useRelease(choice: Choice, onReleased: () => void): Release {
  const [entries, setEntries] = useState<Release['entries']>('rows' in choice ? choice.rows : []);
  const [isListed, setListed] = useState('rows' in choice);
  const [results, setResults] = useState<readonly Released[]>([]);
  const [progress, setProgress] = useState<Release['progress']>(null);
  const { isBusy, error, run } = useAction();
  const isOpen = useRef(true);

  async function list(filter: Params): Promise<void> {
    let cursor: string | null = '';
    while (cursor !== null && isOpen.current) {
      const page: Page<Releasable> = await get('matches', { ...filter, cursor });
      setEntries((found) => [...found, ...page.items]);
      cursor = page.next;
    }
    setListed(true);
  }
  useEffect(() => {
    if ('filter' in choice) run(() => list(choice.filter));
    return () => void (isOpen.current = false);
  }, []);

  const stored = results.filter((result) => 'partitions' in result);
  const gone = new Set(stored.map(({ id }) => id));
  const waiting = entries.filter(({ id, kind }) => kind !== 'fact' && !gone.has(id));

  async function release(force: boolean): Promise<void> {
    setResults(stored);
    for (const [i, step] of chunks(waiting, STEP).entries()) {
      if (!isOpen.current) return;
      setProgress({ done: i * STEP, total: waiting.length });
      const fresh = await post<Released[]>('release', { ids: step.map(({ id }) => id), force });
      setResults((earlier) => [...earlier, ...fresh]);
    }
  }
  return {
    ...{ entries, isListed, waiting, results, error },
    progress: isBusy ? progress : null,
    start: (force) => run(() => release(force).finally(onReleased)),
  };
}
