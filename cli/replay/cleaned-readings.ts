import { Readable } from 'node:stream';
import type { Config } from '../../lib/config/config.js';
import { isReading } from '../../lib/model/reading.js';
import { asRecorded } from '../../lib/model/recorded.js';
import type { ExportedReading } from '../../lib/ingest/files/write/index.js';
import { Edits } from '../../lib/model/edits.js';
import { resolve } from '../../lib/model/resolve.js';
import { rawReadingOf } from '../../lib/model/stored-reading.js';
import type { Origin } from '../../lib/publish/provenance.js';
import { spool } from '../../lib/publish/spool.js';
import { rowMaker } from '../../lib/store/rows.js';
import type { ReadingsWriter } from '../readings-output.js';
import type { FinalDecision } from './final-replay.js';

const NO_EDITS = new Edits();
const ORIGIN = { source: '', topic: '', home: null, receivedAt: 0, index: 0 };

type Waiting = ExportedReading & Pick<FinalDecision, 'serial'>;

/** What `--out` writes: the readings that a stack would have stored, in time order. */
export function cleanedReadings(
  config: Config,
  writer: ReadingsWriter,
  withRejected = false,
): { add(decision: FinalDecision): void; write(origin: Origin): Promise<number> } {
  const waiting = spool(config.variables.length, byTime);
  const makeRow = rowMaker(config);
  const tags = new Set<string>();
  return {
    add({ serial, reading, verdict }) {
      if (!isReading(reading)) return;
      for (const name in reading.tags) tags.add(name);
      if (verdict.partition === null && !withRejected) return;
      const row = makeRow(
        ORIGIN,
        reading,
        asRecorded(verdict, config.gate),
        verdict.partition ?? '',
      );
      waiting.add({ ...rawReadingOf(resolve(row, NO_EDITS)), time: reading.time, serial });
    },
    write(origin) {
      const schema = { variables: config.variables, tags: [...tags].sort() };
      return writer(Readable.from(waiting.sorted()), schema, origin).finally(() => waiting.clear());
    },
  };
}

/** Readings with no time come last, in the file's order. */
function byTime(a: Waiting, b: Waiting): number {
  return (a.time ?? Number.MAX_VALUE) - (b.time ?? Number.MAX_VALUE) || a.serial - b.serial;
}
