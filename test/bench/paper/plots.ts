import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { mean } from '../quality/measures.js';
import type { Setting } from './simulate.js';

export type Result = Setting & { s: number; delta: number; gamma: number; spreads: number[] };

const series = ({ profile, phi }: Setting) => `${profile}, φ ${phi}`;

/** A Gaussian kernel estimate of the density of the partitions' standard deviations. */
function density(result: Result, largest: number) {
  const width = largest / 40;
  return Array.from({ length: 121 }, (_, i) => {
    const s = (largest * i) / 100;
    const kernels = result.spreads.map((spread) => Math.exp(-(((s - spread) / width) ** 2) / 2));
    return { ...result, s, density: mean(kernels) / (width * Math.sqrt(2 * Math.PI)) };
  });
}

/** Writes one page with the paper's figures: s, δ and γ over N, and the density of s. */
export function writePlots(folder: string, results: Result[]) {
  const { document } = parseHTML('<html></html>');
  const draw = (options: Plot.PlotOptions) =>
    Plot.plot({ document, height: 260, grid: true, color: { legend: true }, ...options }).outerHTML;
  const sections = [...new Set(results.map(({ trace }) => trace))].map((trace) => {
    const own = results.filter((result) => result.trace === trace);
    const overN = Object.entries({ s: 's (σ)', delta: 'δ', gamma: 'γ' }).map(([y, label]) =>
      draw({
        width: 340,
        x: { label: 'partitions, N', type: 'point' },
        y: { label, zero: true },
        marks: [Plot.line(own, { x: 'n', y, stroke: series, marker: true })],
      }),
    );
    const largest = Math.max(...own.flatMap(({ spreads }) => spreads));
    const curves = own.flatMap((result) => density(result, largest));
    const densities = draw({
      width: 1200,
      x: { label: 's (σ)' },
      fx: { label: 'partitions, N' },
      marks: [Plot.line(curves, { fx: 'n', x: 's', y: 'density', stroke: series })],
    });
    return `<h2>${trace.name}</h2><div style="display:flex;flex-wrap:wrap">${overN.join('')}${densities}</div>`;
  });
  const path = join(folder, 'paper.html');
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    path,
    `<!doctype html><meta charset="utf-8"><title>The paper's experiments</title><body style="font-family:system-ui">${sections.join('')}`,
  );
  return path;
}
