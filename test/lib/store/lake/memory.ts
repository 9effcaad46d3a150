import { take } from '../../../../lib/collections.js';
import { parseConfig, type Config } from '../../../../lib/config/config.js';
import { Edits } from '../../../../lib/model/edits.js';
import { resolve } from '../../../../lib/model/resolve.js';
import type { Row } from '../../../../lib/model/row.js';
import { converterOf } from '../../../../lib/model/units/records.js';
import type { Lake } from '../../../../lib/store/lake/lake.js';
import { MissingObjectError } from '../../../../lib/aws/objects.js';
import { scan, type Selection } from '../../../../lib/store/lake/scan.js';
import { sealAll } from '../../../../lib/store/lake/seal.js';
import { stage } from '../../../../lib/store/lake/staging.js';
import { LakeView } from '../../../../lib/store/lake/view.js';
import { START } from '../../../support/fleet.js';

export const configOf = (variables: object) =>
  parseConfig({ name: 'plant', partitions: ['p'], variables });

type Call = <T>(act: () => T, name: string) => Promise<T>;

/**
 * A lake in memory. `through` gives another process's view of it, whose every call goes through a
 * function first, and `under` gives it as it is after a change of configuration.
 */
export function memoryLake(
  config: Config = configOf({ x: {} }),
  stored = new Map<string, Uint8Array>(),
  annotations = [],
) {
  const paths = (folder: string) =>
    [...stored.keys()].filter((path) => path.startsWith(folder)).sort();
  const get = (path: string, range: readonly number[] = []) => {
    if (!stored.has(path)) throw new MissingObjectError(path);
    return stored.get(path).slice(...range);
  };
  const through = (call: Call): Lake => ({
    config,
    converter: converterOf(config, undefined),
    readEdits: () => call(() => new Edits(annotations), 'edits'),
    objects: {
      put: (path, bytes) => call(() => void stored.set(path, bytes), `put ${path}`),
      putIfAbsent: (path, bytes) =>
        call(() => !stored.has(path) && Boolean(stored.set(path, bytes)), `put ${path}`),
      get: (path, range) => call(() => get(path, range), `get ${path}`),
      async remove(some) {
        for (const path of some) await call(() => stored.delete(path), `remove ${path}`);
      },
      async *list(folder) {
        yield* await call(() => paths(folder), `list ${folder}`);
      },
      purge: (folder) => call(() => undefined, `purge ${folder}`),
    },
  });
  return {
    ...through(async (act) => act()),
    stored,
    paths,
    through,
    dataFiles: () => paths('delta/').filter((path) => !path.includes('_delta_log')),
    under: (other: Config) => memoryLake(other, stored, annotations),
    copy: () => memoryLake(config, new Map(stored), [...annotations]),
    annotate(fields: object) {
      const stretch = { device: 'd', variable: 'x', from: -Infinity, to: null };
      const sequence = annotations.length + 1;
      annotations.push({
        sequence,
        type: config.type,
        at: 0,
        author: 'a',
        note: 'n',
        ...stretch,
        ...fields,
      });
    },
  };
}

/** The `serial`th row, of one variable `x` unless `fields` say otherwise. */
export function rowOf(serial: number, fields: Partial<Row> = {}): Row {
  const time = START + serial;
  return {
    ...{ key: `k${serial}`, device: 'd', time, receivedAt: time, index: 0, topic: 't' },
    ...{ home: 'p', partition: 'p', score: 1, values: { x: serial }, ...fields },
  };
}

/** Stages rows of one partition as one batch. */
export function put({ objects, config }: Lake, ...rows: Row[]) {
  return stage(
    objects,
    config.type,
    rows.map((row) => resolve(row, new Edits())),
    0,
  );
}

export const seal = (lake: Lake) => sealAll(lake, async () => undefined);

export const read = async (lake: Lake, selection: Selection = { of: 'all' }) =>
  take(scan(await LakeView.open(lake), selection));

export const xs = async (lake: Lake) => (await read(lake)).map(({ values }) => values.x);
