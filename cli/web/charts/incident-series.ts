import * as Plot from '@observablehq/plot';
import { holdsNumbers } from '../../../lib/config/kinds.js';
import { clamp } from '../../../lib/maths/numbers.js';
import type { Point } from '../data.js';
import type { IncidentChart } from '../health-data.js';
import { axisOf, CLOCK } from './axis.js';
import type { Drawing } from './chart.js';
import { isWithin, place } from './marks.js';
import { drawOnAxes } from './series.js';

const HEIGHT = 340;

interface IncidentPanel extends Omit<IncidentChart, 'withheld'> {
  readonly variable: number;
  readonly fitAll: boolean;
}

/** One variable of a device, over the incident's time, the expected band and the device's peers. */
export function drawIncident(panel: IncidentPanel): Drawing {
  const { incident, frame, points, peers, expected, variable, fitAll } = panel;
  const all = [...points, ...peers.flatMap((peer) => peer.points)];
  // A silence has no readings to carry the axis on to when it was found.
  const found: Point[] =
    incident.kind === 'silent' ? [{ ...all[0], time: Math.min(incident.openedAt, panel.to) }] : [];
  const across = axisOf(frame, CLOCK, [...all, ...found], 'all');
  const up = axisOf(frame, variable, all, fitAll ? 'all' : 'line');
  const drawing = drawOnAxes(panel, across, up);

  const [x1, x2] = clamped([incident.startedAt, incident.closedAt ?? Infinity], across.scale);
  const band = expected ? [clamped(expected, up.scale)] : [];
  const drawPeer = holdsNumbers(frame.variables[variable]) ? Plot.line : Plot.dot;
  const peerStyle = {
    x: 'x',
    y: 'y',
    stroke: 'var(--muted)',
    opacity: 0.6,
    strokeWidth: 0.8,
    r: 1,
  };
  return {
    ...drawing,
    height: Math.max(drawing.height ?? 0, incident.variable === null ? 0 : HEIGHT),
    marks: [
      Plot.rect([0], { x1, x2, fill: 'var(--warning-wash)' }),
      Plot.rect(band, { y1: '0', y2: '1', fill: 'var(--series-2)', fillOpacity: 0.16 }),
      ...peers.map((peer) => drawPeer(place(peer.points, across, up).filter(isWithin), peerStyle)),
      ...(drawing.marks ?? []),
    ],
  };
}

function clamped(ends: readonly number[], { domain }: Plot.ScaleOptions): number[] {
  const [low, high] = domain as number[];
  return ends.map((end) => clamp(end, low, high));
}
