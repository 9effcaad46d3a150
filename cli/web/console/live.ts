/** Keeps what a view shows up to date. */
import { keepPreviousData, QueryClient, useQuery } from '@tanstack/preact-query';
import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../../lib/errors.js';
import { SECOND } from '../../../lib/time.js';
import type { Overview } from '../data.js';
import { pageParams, type Params } from './address.js';
import { get } from './api.js';

/** An answer that takes longer than this is overdue, and the one before it counts as old. */
const PATIENCE = 4 * SECOND;

/** No answer is kept once nothing shows it. The server is on this machine, so it is asked when offline too. */
export const queries = new QueryClient({
  defaultOptions: { queries: { gcTime: 0, retry: true, networkMode: 'always' } },
});

/** Every view is drawn inside its provider. */
export const OverviewContext = createContext({ refreshSeconds: 3 } as Overview);

export function useOverview(): Overview {
  return useContext(OverviewContext);
}

export interface Live<Data> {
  /** The last answer, which is kept through a failure. Undefined until the first. */
  readonly data?: Data;
  /** When that answer came, in milliseconds since 1970, or else 0. */
  readonly at: number;
  readonly error?: string;
  readonly isOverdue: boolean;
}

export interface Asking<Data> {
  /** Between an answer and the next question. Default: as often as the stack is worth asking. */
  readonly seconds?: (data?: Data) => number | undefined;
  /** Keeps the answer that there is. A new question is still asked, once. */
  readonly isPaused?: boolean;
  /** Shows the answer to the question before, until that to a new one has come. */
  readonly keepsLast?: boolean;
  readonly request?: (path: string, query: Params) => Promise<Data>;
}

/** Asks again and again, while the tab can be seen. A null query asks nothing. */
export function useLive<Data>(
  path: string,
  query: Params | null,
  asking: Asking<Data> = {},
): Live<Data> {
  const { seconds, isPaused, keepsLast, request = get<Data> } = asking;
  const { refreshSeconds } = useOverview();
  const question = { type: pageParams().type, ...query };
  const queryKey = [path, question];
  const rest = (): number => SECOND * (seconds?.(queries.getQueryData(queryKey)) ?? refreshSeconds);
  const live = useQuery<Data>({
    queryKey,
    queryFn: () => request(path, question),
    enabled: ({ state }) => query !== null && !(isPaused && state.data !== undefined),
    refetchInterval: rest,
    retryDelay: rest,
    placeholderData: keepsLast && query ? keepPreviousData : undefined,
  });
  const { data, dataUpdatedAt: at, failureReason, isFetching } = live;
  useEffect(() => void (isPaused && queries.cancelQueries({ queryKey })), [isPaused]);
  const waitingSince = useSettled(isFetching ? at : null, PATIENCE);
  const error = failureReason ? messageOf(failureReason) : undefined;
  return { data, at, error, isOverdue: isFetching && waitingSince === at };
}

/** Follows a value, once it has stood for `delay` milliseconds. */
export function useSettled<Value>(value: Value, delay: number): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delay);
    return () => clearTimeout(timer);
  }, [JSON.stringify(value)]);
  return settled;
}

interface Action {
  readonly isBusy: boolean;
  readonly error?: string;
  readonly run: (work: () => Promise<void>) => void;
}

/** Work that a button starts. Afterwards every live answer is asked for again, even one that was on its way. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  const run: Action['run'] = (work) => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    void work()
      .then(() => setState({ isBusy: false }))
      .catch((error: unknown) => setState({ isBusy: false, error: messageOf(error) }))
      .then(() => queries.cancelQueries())
      .then(() => queries.invalidateQueries());
  };
  return { ...state, run };
}
