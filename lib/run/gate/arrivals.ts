/** From a parcel's items to what the engine takes. The configuration can have changed since they were decoded. */
import type { Config } from '../../config/config.js';
import type { Variable } from '../../config/variables.js';
import type { Reading, Value } from '../../model/reading.js';
import type { SnapshotHead } from '../../model/snapshot-head.js';
import { unitIn, unitOf } from '../../model/units/recorded.js';
import type { Arrival } from '../../engine/step.js';
import { VARIABLE_TYPES } from '../../ingest/files/write/record.js';
import { valueIn } from '../../model/row.js';
import { convert } from '../../model/units/convert.js';
import { typeOf } from '../../store/lake/summary.js';
import { isSentReading, type Item, type SentReading } from '../../store/shards/parcel.js';

export interface ItemArrival extends Arrival {
  readonly item: Item;
  readonly time: number;
  readonly receivedAt: number;
}

export function arrivalOf(
  config: Config,
  { fittedAt = 0, fittedTime = 0 }: SnapshotHead,
  item: Item,
): ItemArrival {
  const { device, time, receivedAt, home, isTimed } = item;
  const input = isSentReading(item)
    ? readingOf(config, item)
    : { device, time: isTimed ? time : null, reason: item.reason, detail: item.detail };
  return {
    item,
    input,
    time,
    receivedAt,
    home,
    isFitted: receivedAt <= fittedAt && time <= fittedTime,
    isWatched: isSentReading(item) && item.isWatched,
  };
}

export function readingOf({ variables }: Config, item: SentReading): Reading {
  const { device, time, isTimed, id, tags, given } = item;
  const values = variables.map((variable) => valueToday(item, variable));
  return { device, time: isTimed ? time : null, id, tags, values, inputFindings: given };
}

/** A value that cannot be had in its variable's present type and unit is stored, and not judged. */
function valueToday(item: SentReading, variable: Variable): Value {
  const value = valueIn(item.values, variable.name);
  if (value === null || typeOf(value) !== VARIABLE_TYPES[variable.type]) return null;
  const [from, to] = [unitIn(item, variable.name), unitOf(variable)];
  return typeof value === 'number' && from && to ? (convert(value, from, to) ?? null) : value;
}
