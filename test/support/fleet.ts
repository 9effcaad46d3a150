import type { ConfigInput } from '../../lib/config/config.js';

export const START = Date.UTC(2026, 0, 5);

/** A small plant: two rooms that differ in temperature and humidity. */
export const PLANT = {
  name: 'plant',
  partitions: ['north', 'south'],
  variables: { temperature: { unit: '°C', min: -40, max: 85 }, humidity: { unit: '%' } },
  gate: { warmup: 200 },
} satisfies ConfigInput;

export const DEVICES = ['cool-1', 'cool-2', 'warm-1', 'warm-2'];

/** The payload of a device's `step`th minute. The same arguments always give the same payload. */
export function payloadAt(device: string, step: number) {
  const warm = device.startsWith('warm');
  const phase = device.charCodeAt(device.length - 1);
  const wave = (speed: number) => Math.sin(step * speed + phase) + Math.sin(step * speed * 2.7) / 2;
  return {
    time: START + step * 60_000,
    temperature: Number(((warm ? 30 : 20) + 0.4 * wave(1.3)).toFixed(2)),
    humidity: Number(((warm ? 35 : 55) + wave(0.9)).toFixed(2)),
  };
}

export function payloads(device: string, from: number, to: number) {
  return Array.from({ length: to - from }, (_, i) => payloadAt(device, from + i));
}
