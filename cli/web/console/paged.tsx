import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Page } from '../../../lib/client/index.js';
import { Pager, type PagerLabels } from '../parts/controls.js';
import type { Params } from './address.js';
import { useLive, type Asking, type Live } from './live.js';

/** Follows one page of a list, which starts at `cursor`. A new query starts at its first page, whose cursor is ''. */
export function usePaged<Data extends Page<unknown>>(
  path: string,
  query: Params,
  { labels, onTurn, ...asking }: Asking<Data> & { labels?: PagerLabels; onTurn?: () => void } = {},
): { live: Live<Data>; cursor: string; pager: VNode } {
  const list = JSON.stringify([path, query]);
  // The cursors are kept with the browser's history, so that Back returns to the same page.
  const [turned, setTurned] = useState(history.state as Record<string, string[]> | null);
  const cursors = turned?.[list] ?? [];
  const turn = (to: string[]) => (): void => {
    history.replaceState({ [list]: to }, '');
    setTurned({ [list]: to });
    onTurn?.();
  };
  const cursor = cursors.at(-1) ?? '';
  const live = useLive<Data>(path, { ...query, cursor }, asking);
  const next = live.data?.next ?? null;
  const back = cursor !== '' && turn(cursors.slice(0, -1));
  const forward = next !== null && turn([...cursors, next]);
  return { live, cursor, pager: <Pager labels={labels} back={back} forward={forward} /> };
}
