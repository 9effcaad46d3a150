/**
 * Formats 1 and 2 queued and stored accepted readings in blocks, without their withheld values. A block had
 * the readings that one publication brought from one device for one partition.
 */
import * as z from 'zod';
import { healthSchema, type DeviceFactsMessage, type StoreMessage } from '../model/messages.js';
import { unitsFrom, type Units } from '../model/units/recorded.js';
import { unpackJson } from './encodings.js';
import * as is from '../model/fields.js';
import { Format } from './format.js';
import { shortHash } from '../hash.js';
import type { OutgoingReading } from '../model/stored-reading.js';

const header = z.object({
  /** Names the publication, or the quarantine entry that was released. */
  source: is.text,
  partition: is.text,
  device: is.textOrNull,
  /** Counts from 0 where those readings made several blocks. */
  ordinal: is.number,
});

const flag = z.object({ reason: is.text, detail: is.text });
/** In the order of the block's variables. */
const units = z.array(is.textOrNull);

const byColumn = header.extend({
  receivedAt: is.number,
  variables: z.array(is.text),
  units: units.optional(),
  /** Only in an amendment, which brought one released value to that row of its reading's block. */
  amends: z.object({ row: is.number }).optional(),
  times: is.numberColumn,
  scores: z.array(is.numberOrNull),
  values: z.array(z.array(is.value)),
  ids: z.array(is.textOrNull).optional(),
  flags: z.array(flag.nullable()).optional(),
  /** Null unless a value was released in another unit than the block's. */
  ownUnits: z.array(units.nullable()).optional(),
  /** The distinct marks, and for each reading the indexes of its own. */
  marks: z
    .tuple([
      z.array(z.tuple([is.text, is.quality, is.text, z.boolean()])),
      z.array(is.numberColumn),
    ])
    .optional(),
  /** The distinct sets of tags, and for each reading the index of its own. */
  tags: z.tuple([z.array(is.tags.nullable()), is.numberColumn]).optional(),
});

/** Format 1's messages had their blocks by row. */
const byRow = z
  .looseObject({ variables: z.array(is.text), readings: z.array(z.record(is.text, z.unknown())) })
  .transform(({ readings, ...rest }): unknown => {
    const column = (field: string): unknown[] => readings.map((reading) => reading[field] ?? null);
    const values = rest.variables.map((_, i) => column('values').map((cells) => (cells as [])[i]));
    const [times, scores, ids, flags] = ['time', 'score', 'id', 'flag'].map(column);
    return { ...rest, times, scores, ids, flags, values };
  });

/** The key that users were given for a block's reading. */
export function blockKey(block: z.infer<typeof header>, row: number): string {
  const { source, partition, device, ordinal } = block;
  return `${source}.${shortHash(JSON.stringify([partition, device, ordinal]), 8)}.${row}`;
}

function readingsIn(stored: unknown): OutgoingReading[] {
  const block = byColumn.parse(byRow.safeParse(stored).data ?? stored);
  const { partition, device, receivedAt, variables, times, scores, ids, flags, marks, tags } =
    block;
  const columns = [scores, ids, flags, block.ownUnits, marks?.[1], tags?.[1], ...block.values];
  if (columns.some((cells) => cells && cells.length !== times.length))
    throw new RangeError(`A column does not have ${times.length} rows.`);

  const byName = (inOrder?: (string | null)[]): Units | undefined =>
    inOrder && (unitsFrom(variables.map((name, i) => [name, inOrder[i]])) ?? {});
  const amends = block.amends && blockKey(block, block.amends.row);
  return times.map((time, index) => {
    const marked = marks?.[1][index].map((at) => {
      const [variable, quality, reason, withheld] = marks[0][at];
      return { variable, quality, reason, withheld };
    });
    return {
      ...{ time, partition, device, receivedAt, index, amends },
      key: amends ? `${amends}.${shortHash(variables[0], 8)}` : blockKey(block, index),
      id: ids?.[index] ?? undefined,
      score: scores[index],
      flag: flags?.[index] ? `${flags[index].reason}: ${flags[index].detail}` : null,
      values: Object.fromEntries(variables.map((name, i) => [name, block.values[i][index]])),
      units: byName(block.ownUnits?.[index] ?? block.units),
      marks: marked?.length ? marked : undefined,
      tags: tags?.[0][tags[1][index]] ?? undefined,
    };
  });
}

/** Each of the three versions only added to the one before. */
function threeVersions<T>(name: string, read: (stored: unknown) => T): Format<T> {
  return Format.first(name, { read }).again().again();
}

export const blockFormat = threeVersions('block', (bytes) => readingsIn(unpackJson(bytes)));

const message = z.object({
  deviceType: is.text.optional(),
  blocks: z.array(z.unknown()),
  health: z.array(healthSchema),
});

export const earlierStoreFormat = threeVersions('message', (stored): StoreMessage => {
  const { blocks, ...rest } = message.extend({ partition: is.text }).parse(stored);
  const changes = blocks.flatMap(readingsIn);
  return { kind: 'store', ...rest, rows: [], changes, isUnmigrated: changes.length > 0 };
});

export const earlierFactsFormat = threeVersions('facts', (stored): DeviceFactsMessage => {
  const { blocks, ...rest } = message.parse(stored);
  return { kind: 'device-facts', ...rest, readings: blocks.flatMap(readingsIn) };
});
