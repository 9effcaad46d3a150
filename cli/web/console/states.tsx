import type { ComponentChildren, VNode } from 'preact';
import { moment } from '../format.js';
import { Empty, Notice } from '../parts/layout.js';
import { useOverview, type Live } from './live.js';

interface Props<Data> {
  readonly live: Live<Data>;
  /** What is being fetched, as in "Cannot read the quarantine". */
  readonly what: string;
  readonly children: (data: Data) => ComponentChildren;
}

/** Stands in for an answer until it comes, and says so when asking fails or takes long. */
export function Loaded<Data>({ live, what, children }: Props<Data>): VNode {
  const { data, at, error, isOverdue } = live;
  const age = at > 0 && `What is shown is old: it was read at ${moment(at)} UTC.`;
  return (
    <>
      {error !== undefined && (
        <Notice tone="error" title={`Cannot read ${what}.`}>
          {error.replace(/\.?$/, '.')} This page keeps trying. {age}
        </Notice>
      )}
      {error === undefined && isOverdue && age && (
        <Notice tone="warning" title={`No answer yet from ${what}.`} children={age} />
      )}
      {data !== undefined && children(data)}
      {data === undefined && error === undefined && (
        <div class="loading" role="status">
          Reading {what}…
        </div>
      )}
    </>
  );
}

/** Why an action failed, if it did. */
export function Failure({ error }: { error?: string }): VNode | null {
  return error === undefined ? null : <Notice tone="error" title="That failed." children={error} />;
}

/** Tells how to send a first reading. */
export function NoReadings(): VNode {
  const { topic, status } = useOverview();
  return (
    <Empty title="No reading has been judged yet">
      Publish to <code>{topic}</code>, or run <code>weir send FILE</code>.
      {status.warmup && [' To skip the warm-up, run ', <code>weir seed FILE</code>, '.']}
    </Empty>
  );
}
