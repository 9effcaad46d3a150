import type { ComponentChildren, VNode } from 'preact';
import type { Frame, Point } from '../data.js';
import { describeMark, moment } from '../format.js';
import { Name } from './layout.js';

interface Props {
  readonly point: Point & { readonly reason?: string | null };
  readonly clock: Frame['clock'];
  /** More about where it came from. */
  readonly children?: ComponentChildren;
}

/** Why a reading or its bad values were refused, over who sent it and when. */
export function Refusal({ point, clock, children }: Props): VNode {
  const { detail, reason, verdict, device, time, marks = [] } = point;
  const bad = marks.filter(({ quality }) => quality === 'bad');
  return (
    <div class="refusal">
      <p>
        <bdi>{detail ?? bad.map(describeMark).join('; ')}</bdi>
      </p>
      <p class="note">
        {reason && <span class={`tag ${verdict}`}>{reason}</span>}
        {device !== null && <Name text={device} />}
        <span>{moment(time, clock)}</span>
        {children}
      </p>
    </div>
  );
}
