/** Finds where payloads have their device and time, if that is no usual place. */
import { groupBy, isMost } from '../../collections.js';
import { findDeviceColumn } from '../files/read/columns/device.js';
import { kindOfColumn, type ColumnProfile } from '../files/read/columns/profile.js';
import { isBlank, textOf } from '../files/read/table/cells.js';
import { deviceTimeReader } from '../payloads/device-time.js';
import { Fields, type MetadataKey } from '../payloads/samples/fields.js';
import type { Channel } from './channels.js';

/** Describes named values as the columns of a file are, so that the same rules apply to both. */
export function profilesOf(
  values: readonly (readonly [name: string, cell: unknown])[],
): ColumnProfile[] {
  return [...groupBy(values, ([name]) => name)].map(([name, entries], index) => {
    const cells = entries.map(([, cell]) => cell).filter((cell) => !isBlank(cell));
    return { name, index, cells, texts: cells.map(textOf), kind: kindOfColumn(cells) };
  });
}

/** The fields that most samples have, or none if they have `key` in a usual place. */
function candidates(channels: readonly Channel[], key: MetadataKey): ColumnProfile[] {
  const samples = channels.flatMap((channel) => channel.samples);
  if (isMost(samples, (sample) => new Fields(sample).metadata(key).value !== undefined)) return [];
  return profilesOf(samples.flatMap(({ fields }) => [...fields])).filter(
    ({ cells }) => cells.length > samples.length / 2,
  );
}

const lastStep = (column: ColumnProfile): ColumnProfile => ({
  ...column,
  name: column.name.replace(/.*\./, ''),
});

const MAY_NAME_DEVICE =
  /(^|[._])(id|name|meter|sensor|node|station|machine|asset|serial|addr(ess)?)$/i;

export function devicePathOf(channels: readonly Channel[]): string | undefined {
  const [{ payload }] = channels;
  const columns = candidates(channels, 'device').filter(({ name }) => name !== payload.variable);
  const has = (wanted: string): boolean => columns.some(({ name }) => name === wanted);
  // Radio receivers such as rtl_433 hear many models, whose ids may be the same.
  if (has('model') && has('id')) return '{model}-{id}';
  const certain = findDeviceColumn(columns.map(lastStep));
  if (certain) return columns.find(({ index }) => index === certain.index)?.name;

  // Any other field must tell senders apart on one topic, and recur as a message's own id does not.
  const tellsApart = ({ name }: ColumnProfile): boolean =>
    channels.some((channel) => {
      const { size } = new Set(channel.samples.map(({ fields }) => textOf(fields.get(name))));
      const isOneBatch = channel.messages.length === 1;
      return size > 1 && (isOneBatch || size <= 0.75 * channel.samples.length);
    });
  const named = columns.filter(({ name }) => MAY_NAME_DEVICE.test(name));
  return named.find(tellsApart)?.name;
}

const MAY_BE_TIME = /(time|timestamp|date|epoch|_at|[a-z]At|seen)$|(^|\.)(t|ts|dt)$/i;

/** A field that holds times, which move on from message to message as a time of booting does not. */
export function timePathOf(channels: readonly Channel[]): string | undefined {
  const readTime = deviceTimeReader();
  const isTime = (text: string): boolean => typeof readTime(text) === 'number';
  const movesOn = (name: string): boolean =>
    isMost(
      channels.filter(({ messages }) => messages.length > 1),
      ({ samples }) => new Set(samples.map(({ fields }) => textOf(fields.get(name)))).size > 1,
    );
  return candidates(channels, 'time').find(
    ({ name, kind, texts }) =>
      (kind === 'date' || (MAY_BE_TIME.test(name) && !/(up|run)_?time/i.test(name))) &&
      isMost(texts, isTime) &&
      movesOn(name),
  )?.name;
}
