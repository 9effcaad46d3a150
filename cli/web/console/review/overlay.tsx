import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EditRecord } from '../../../../lib/client/index.js';
import type { HistoryPoint } from '../../../../lib/client/review/history.js';
import { clamp } from '../../../../lib/maths/numbers.js';
import { moment, quantity } from '../../format.js';
import { Stretch, type Parent, type Span } from '../../parts/layout.js';
import { HEIGHT, MARGINS } from './drawing.js';
import { zoomed } from './proposal.js';

const { marginTop, marginRight, marginBottom, marginLeft } = MARGINS;
const PLOT_AREA = {
  inset: `${marginTop}px ${marginRight}px auto ${marginLeft}px`,
  height: `${HEIGHT - marginTop - marginBottom}px`,
};
/** A drag over less of the width than this is a click. */
const LEAST_DRAG = 0.004;
const HINT = 'Drag over a stretch to select it, or press A for all that is shown. The wheel zooms.';

interface Props extends Parent {
  readonly span: Span;
  readonly points: readonly HistoryPoint[];
  readonly unit?: string;
  readonly selected: Span | null;
  readonly edits: readonly EditRecord[];
  readonly onSelect: (span: Span) => void;
  readonly onZoom: (span: Span) => void;
}

/** Lies over the chart that it holds, with the selection and the edits. Dragging selects, and the wheel zooms. */
export function Overlay({ span, selected, edits, onSelect, onZoom, ...props }: Props): VNode {
  const [pointed, setPointed] = useState<number | null>(null);
  const [anchor, setAnchor] = useState<number | null>(null);
  const length = span.to - span.from;
  const timeAt = ({ clientX, currentTarget }: MouseEvent): number => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    return Math.round(span.from + length * clamp((clientX - left) / width, 0, 1));
  };
  const draggedTo = (time: number | null): Span | null => {
    if (anchor === null || time === null || Math.abs(time - anchor) < LEAST_DRAG * length)
      return null;
    return { from: Math.min(anchor, time), to: Math.max(anchor, time) };
  };
  const stretch = (of: Span | null, look: string): VNode | null =>
    of && of.to >= span.from && of.from <= span.to ? (
      <Stretch of={of} within={span} look={look} />
    ) : null;
  const lane = edits
    .toReversed()
    .map(({ from, to, kind, as = 'good' }) =>
      stretch({ from, to: to ?? Infinity }, `edit ${kind === 'correct' ? kind : as}`),
    );
  return (
    <div class="review-chart">
      {props.children}
      <div
        class="overlay"
        style={PLOT_AREA}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setAnchor(timeAt(event));
        }}
        onPointerMove={(event) => setPointed(timeAt(event))}
        onPointerUp={(event) => {
          const dragged = draggedTo(timeAt(event));
          if (dragged) onSelect(dragged);
        }}
        onLostPointerCapture={() => setAnchor(null)}
        onPointerLeave={() => setPointed(null)}
        onWheel={(event) => {
          event.preventDefault();
          onZoom(zoomed(span, event.deltaY > 0 ? 1.4 : 1 / 1.4, timeAt(event)));
        }}
      >
        {stretch(draggedTo(pointed) ?? selected, 'selected')}
        {pointed !== null && stretch({ from: pointed, to: pointed }, 'cursor')}
        {lane}
      </div>
      <p class="note readout">{readout(props.points, pointed, props.unit)}</p>
    </div>
  );
}

/** In words, the point that is nearest to a time. */
function readout(points: readonly HistoryPoint[], at: number | null, unit?: string): string {
  if (at === null || points.length === 0) return HINT;
  const [time, raw, clean, held] = points.reduce((a, b) =>
    Math.abs(b[0] - at) < Math.abs(a[0] - at) ? b : a,
  );
  const corrected =
    clean === null || clean === raw ? '' : `, corrected to ${quantity(clean, unit)}`;
  const mark = held
    ? `. ${held.quality} (${held.reason})${held.detail ? `: ${held.detail}` : ''}`
    : '';
  return `${moment(time)}: ${quantity(raw, unit)}${corrected}${mark}`;
}
