import { groupBy } from '../../../collections.js';
import type { Problem } from '../problem.js';
import type { SenderMark } from './marks.js';
import type { Series } from './series.js';

/** What a sender reported at one moment, in the same form whatever its dialect. */
export interface Sample {
  /** Each value by its path, such as `BME280.Temperature` or `phases[0]`. */
  readonly fields: ReadonlyMap<string, unknown>;
  /** The JSON as it was sent, in which a configured path may reach what `fields` leaves out. */
  readonly root: unknown;
  /** The device, if the dialect has a fixed place for it. Otherwise it is looked for in `fields`. */
  readonly device?: unknown;
  /** The dialect has no such place, and `device` is its best guess. A topic's `{device}` beats it. */
  readonly isDeviceGuessed?: boolean;
  /** The tags of which `device` is made, if the dialect tells devices apart by tags. */
  readonly series?: Series;
  /** The time, if the dialect has a fixed place for it. Otherwise it is looked for in `fields`. */
  readonly time?: unknown;
  /** Null if a field called `id` is not the reading's. */
  readonly id?: null;
  /** Every path that the sender has, if it declares them and then sends only what has changed. */
  readonly allPaths?: readonly string[];
  /** Where in `root` the fields came from. A configured path may start with one of these. */
  readonly valuesAt?: readonly string[];
  /** The bytes in a LoRaWAN uplink, for the user's decoder. */
  readonly frame?: Frame;
  /** Why the sample must not be read. */
  readonly problem?: Problem;
  /** One moment of a document. It is dropped if it holds none of the variables and another does. */
  readonly isPart?: boolean;
  /** A protocol's own event. It is dropped unless a variable can be read from it. */
  readonly isHousekeeping?: boolean;
  /** By path, if the dialect has a fixed place for the sender's doubts about a value. */
  readonly marks?: ReadonlyMap<string, SenderMark>;
  /** If a document has several samples: JSON for just this one, which the quarantine keeps. */
  readonly excerpt?: unknown;
}

export interface Frame {
  readonly bytes: Uint8Array;
  readonly port: number;
}

/** Gives the object, or the list of objects, that a frame's bytes stand for, or a Problem. */
export type FrameDecoder = (frame: Frame, receivedAt: number) => unknown;

/** Gathers the values that share a time. A name that comes twice at one time starts another group. */
export function byMoment<T extends { readonly name: string; readonly time?: unknown }>(
  values: readonly T[],
): T[][] {
  return [...groupBy(values, ({ time }) => time).values()].flatMap((together) => {
    const groups: T[][] = [];
    for (const repeats of groupBy(together, ({ name }) => name).values()) {
      repeats.forEach((value, index) => (groups[index] ??= []).push(value));
    }
    return groups;
  });
}
