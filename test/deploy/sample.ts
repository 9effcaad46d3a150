import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Writes a CSV file of `count` readings from one device, for examples/localstack.config.json. The
 * last is far out, and the others are ordinary.
 */
export function writeSample(folder: string, count: number, device = 'boiler') {
  const start = Date.now() - count * 1000;
  const rows = Array.from({ length: count }, (_, i) => ({
    time: new Date(start + i * 1000).toISOString(),
    device,
    temperature: i === count - 1 ? 4000 : Number((20 + Math.sin(i)).toFixed(2)),
    humidity: Number((50 + 3 * Math.cos(0.7 * i)).toFixed(2)),
  }));
  const path = join(folder, 'sample.csv');
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  writeFileSync(path, lines.map((cells) => `${cells.join(',')}\n`).join(''));
  return { path, rows };
}
