import type { VNode } from 'preact';
import type { Frame, Point, ReportPoint } from '../data.js';
import { count, describeMark, moment } from '../format.js';
import { Name } from './layout.js';

interface Props {
  readonly point: Point & Partial<ReportPoint>;
  readonly clock?: Frame['clock'];
}

/** Why a reading or its bad values were refused, over who sent it and when. */
export function Refusal({ point, clock = 'time' }: Props): VNode {
  const { detail, reason, verdict, device, time, row, marks = [] } = point;
  const bad = marks.filter(({ quality }) => quality === 'bad');
  return (
    <div class="refusal">
      <Name text={detail ?? bad.map(describeMark).join('; ')} />
      <p class="note">
        {reason && <span class={`tag ${verdict}`}>{reason}</span>}
        {device !== null && <Name text={device} />}
        <span>{moment(time, clock)}</span>
        {row !== undefined && clock === 'time' && <span>row {count(row)}</span>}
      </p>
    </div>
  );
}
