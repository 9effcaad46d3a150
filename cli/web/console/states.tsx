import type { ComponentChildren, VNode } from 'preact';
import { Notice } from '../parts/layout.js';
import type { Live } from './api.js';

interface Props<Data> {
  readonly live: Live<Data>;
  /** What is being fetched, as in "Cannot read the quarantine". */
  readonly what: string;
  readonly children: (data: Data) => ComponentChildren;
}

/** Stands in for an answer until it comes, and says so when asking fails. */
export function Loaded<Data>({ live: { data, error }, what, children }: Props<Data>): VNode {
  return (
    <>
      {error !== undefined && (
        <Notice tone="error" title={`Cannot read ${what}.`}>
          {error.replace(/\.?$/, '.')} This page keeps trying
          {data === undefined ? '.' : ', and shows what it last read.'}
        </Notice>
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
