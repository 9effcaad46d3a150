import * as Plot from '@observablehq/plot';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';

/** A plot, and for each axis whose ticks are numbered, what they stand for. */
export interface Drawing extends Plot.PlotOptions {
  readonly keys?: { readonly x?: readonly string[]; readonly y?: readonly string[] };
}

interface Props<Input> {
  /** What the chart shows, for those who cannot see it. */
  readonly label: string;
  readonly draw: (input: Input, width: number) => Drawing;
  /** Plain JSON. The chart is drawn again only when this or its width changes. */
  readonly input: Input;
}

/** The axes' titles are HTML, which wraps, since SVG would cut a long one off. */
export function Chart<Input>({ label, draw, input }: Props<Input>): VNode {
  const host = useRef<HTMLDivElement>(null);
  const pointer = useRef<PointerEvent | null>(null);
  const [width, setWidth] = useState(0);

  useLayoutEffect(() => setWidth(host.current?.clientWidth ?? 0), []);
  useEffect(() => {
    const observer = new ResizeObserver(([{ target }]) => setWidth(target.clientWidth));
    if (host.current) observer.observe(host.current);
    return () => observer.disconnect();
  }, []);

  const drawing = useMemo(
    () => (width > 0 ? draw(input, width) : null),
    [width, JSON.stringify(input)],
  );
  useLayoutEffect(() => {
    if (!drawing) return;
    const [x, y] = [drawing.x, drawing.y].map((scale) => ({ ...scale, label: null }));
    const svg = Plot.plot({ width, className: 'plot', ...drawing, x, y });
    // The page's policy forbids the inline style sheet that Plot adds.
    for (const sheet of svg.querySelectorAll('style')) sheet.remove();
    svg.setAttribute('aria-hidden', 'true');
    host.current?.replaceChildren(svg);
    // Keeps the tip under a resting pointer through a live update.
    if (pointer.current) svg.dispatchEvent(new PointerEvent('pointermove', pointer.current));
  }, [drawing]);

  return (
    <div class="chart" role="img" aria-label={label}>
      {axisTitle('up', drawing?.y?.label, drawing?.keys?.y)}
      <div
        ref={host}
        onPointerMove={(event) => (pointer.current = event)}
        onPointerLeave={() => (pointer.current = null)}
      />
      {axisTitle('across', drawing?.x?.label, drawing?.keys?.x)}
    </div>
  );
}

function axisTitle(
  side: string,
  title?: string | null,
  names: readonly string[] = [],
): VNode | null {
  if (!title) return null;
  return (
    <p class={`axis-label ${side}`}>
      <bdi>{title}</bdi>
      {names.map((name) => (
        <bdi class="note">{name}</bdi>
      ))}
    </p>
  );
}
