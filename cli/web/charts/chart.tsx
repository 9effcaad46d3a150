import * as Plot from '@observablehq/plot';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Props<Input> {
  /** What the chart shows, for those who cannot see it. */
  readonly label: string;
  readonly draw: (input: Input, width: number) => Plot.PlotOptions;
  /** Plain JSON. The chart is drawn again only when this or its width changes. */
  readonly input: Input;
}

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

  useLayoutEffect(() => {
    if (width === 0) return;
    const svg = Plot.plot({ width, className: 'plot', ...draw(input, width) });
    // The page's policy forbids the inline style sheet that Plot adds.
    svg.querySelector('style')?.remove();
    svg.setAttribute('aria-hidden', 'true');
    host.current?.replaceChildren(svg);
    // Keeps the tip under a resting pointer through a live update.
    if (pointer.current) svg.dispatchEvent(new PointerEvent('pointermove', pointer.current));
  }, [width, JSON.stringify(input)]);

  return (
    <div
      class="chart"
      role="img"
      aria-label={label}
      ref={host}
      onPointerMove={(event) => (pointer.current = event)}
      onPointerLeave={() => (pointer.current = null)}
    />
  );
}
