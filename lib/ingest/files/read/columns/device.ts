import { isMost } from '../../../../collections.js';
import { fold } from '../../../../text.js';
import { looseName } from '../table/column-names.js';
import type { ColumnProfile } from './profile.js';

/** Names that can only mean the device, likeliest first. */
const IDENTIFIERS = [
  /^dev(ice)?(id|name|eui|serial|no|number)$/,
  /^(sensor|node|mote|logger|station|meter|machine|asset|thing)(id|name|serial|no|number)$/,
  /^(serial(no|number)|mac(address)?)$/,
];
/** These mean the device over text. Over numbers they may be what was measured. */
const NOUNS = /^(sensor|node|mote|logger)$/;
/** These may mean the device, or a category to be judged. */
const CANDIDATES =
  /(^|[ _.])(station|sensor|node|mote|site|machine|meter|host|location|room|id)[ _]?(id|name)?$/;

/** The column called `sensor_id`, or the like. */
export function findDeviceColumn(columns: readonly ColumnProfile[]): ColumnProfile | undefined {
  const filled = columns.filter(({ kind, isRare }) => kind !== 'missing' && !isRare);
  const identifiers = IDENTIFIERS.flatMap((pattern) =>
    filled.filter(({ name }) => pattern.test(looseName(name))),
  );
  return (
    identifiers.at(0) ??
    filled.find(({ name, kind }) => kind === 'text' && NOUNS.test(looseName(name)))
  );
}

/** A column of names or whole numbers that repeat, called `site` or the like. */
export function findDeviceCandidate(columns: readonly ColumnProfile[]): ColumnProfile | undefined {
  return columns.find(
    ({ name, kind, texts }) =>
      CANDIDATES.test(fold(name)) &&
      (kind === 'text' || isMost(texts, (text) => /^\d+$/.test(text))) &&
      new Set(texts).size <= texts.length / 2,
  );
}
