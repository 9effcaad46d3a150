import { isList, isObject, type JsonObject } from '../json/json.js';
import { Problem, quote } from '../problem.js';
import type { Sample } from '../samples/sample.js';
import { parseTime } from '../time.js';
import { bytesAsText, hexadecimalIn } from '../values/text.js';
import { parseNumber } from '../values/numbers.js';
import { withUnit } from '../values/quantity.js';
import type { Dialect } from './dialect.js';

/** A SenML pack (RFC 8428): an array of records, in which base fields apply to all that follow. */
export const senml: Dialect<readonly JsonObject[]> = {
  recognises: isPack,

  samples(pack, { receivedAt }) {
    const problem = pack.map(notUnderstood).find(Boolean);
    return problem ? [{ root: {}, fields: new Map(), problem }] : samplesOf(pack, receivedAt);
  },
};

/** RFC 8428, section 4.5.3: a time of fewer seconds than this is relative to the present. */
const FIRST_ABSOLUTE_TIME = 2 ** 28;
/** The most characters, as JSON, in one record's base fields. */
const BASES_LENGTH = 512;
/** The version that RFC 8428 defines. */
const VERSION = 10;
const VALUE_LABELS = ['v', 'vs', 'vb', 'vd', 's'];

function isPack(json: unknown): json is readonly JsonObject[] {
  if (!isList(json) || !json.every(isObject)) return false;
  const named = json.some(({ n, bn }) => typeof n === 'string' || typeof bn === 'string');
  return named && json.some(hasValue) && json.every(hasShortBases);
}

function hasValue(record: JsonObject): boolean {
  return VALUE_LABELS.some((label) => label in record);
}

/** Base fields are copied to every later record, so long ones would multiply a message's size. */
function hasShortBases({ bn, bt, bu, bv, bs }: JsonObject): boolean {
  return JSON.stringify([bn, bt, bu, bv, bs]).length <= BASES_LENGTH;
}

/** RFC 8428, section 4.4: a reader must not use a pack with a later version or an unknown `label_`. */
function notUnderstood(record: JsonObject): Problem | undefined {
  const { bver = VERSION } = record;
  if (typeof bver === 'object' || !(Number(bver) <= VERSION)) {
    return new Problem(
      'malformed',
      `the SenML version ${quote(bver)} is not ${VERSION} or earlier`,
    );
  }
  const label = Object.keys(record).find((key) => key.endsWith('_'));
  if (label === undefined) return undefined;
  return new Problem('malformed', `the SenML label ${quote(label)} must be understood, and is not`);
}

/** The records that share a device and a time. */
interface Group {
  readonly device: string | undefined;
  readonly time: unknown;
  readonly fields: Map<string, unknown>;
  /** The same values under their full names. */
  readonly root: Map<string, unknown>;
  readonly records: JsonObject[];
}

/** Resolves a pack's base fields, and gathers the records of one base name and time in a sample. */
function samplesOf(pack: readonly JsonObject[], receivedAt: number): Sample[] {
  const groups: Group[] = [];
  const open = new Map<string, Group>();
  let base: JsonObject = {};
  for (const record of pack) {
    const { bn = base.bn, bt = base.bt, bu = base.bu, bv = base.bv, bs = base.bs } = record;
    base = { bn, bt, bu, bv, bs };
    if (!hasValue(record)) continue;

    const [prefix, suffix] = [bn, record.n].map((part) => (typeof part === 'string' ? part : ''));
    // A base name is the device, unless it is the whole name or an LwM2M path such as /3303/0/.
    const namesDevice = suffix !== '' && prefix !== '' && !prefix.startsWith('/');
    const device = namesDevice ? prefix.replace(/[:/._-]$/, '') : undefined;
    const name = namesDevice ? suffix : prefix + suffix;
    const time = timeOf(bt, record.t, receivedAt);
    const key = JSON.stringify([device, time]);
    let group = open.get(key);
    if (!group || group.fields.has(name)) {
      group = { device, time, fields: new Map(), root: new Map(), records: [] };
      open.set(key, group);
      groups.push(group);
    }
    const value = withUnit(valueOf(record, base), record.u ?? bu);
    group.fields.set(name, value);
    group.root.set(prefix + suffix, value);
    group.records.push({ ...base, ...record });
  }
  return groups.map(({ device, time, fields, root, records }) => ({
    device,
    time,
    fields,
    root: Object.fromEntries(root),
    excerpt: groups.length > 1 ? records : undefined,
  }));
}

function valueOf(record: JsonObject, base: JsonObject): unknown {
  if ('v' in record) return plus(base.bv, record.v);
  if (typeof record.vd === 'string') {
    return hexadecimalIn(record.vd) ? record.vd : bytesAsText(Buffer.from(record.vd, 'base64url'));
  }
  return record.vs ?? record.vb ?? plus(base.bs, record.s);
}

/** Adds a base to a value. If either is no number, both are passed on to be refused later. */
function plus(base: unknown, offset: unknown): unknown {
  if (base === undefined) return offset;
  const terms = [base, offset].map((term) => (typeof term === 'string' ? parseNumber(term) : term));
  if (!terms.every(Number.isFinite)) return offset === null ? null : [base, offset];
  return Number(((terms[0] as number) + (terms[1] as number)).toPrecision(15));
}

function timeOf(base: unknown, offset: unknown, receivedAt: number): unknown {
  if (base === undefined && offset === undefined) return undefined;
  const seconds = plus(base, offset ?? 0);
  if (typeof seconds !== 'number') return seconds;
  return seconds < FIRST_ABSOLUTE_TIME
    ? receivedAt + seconds * 1000
    : parseTime(seconds) || seconds;
}
