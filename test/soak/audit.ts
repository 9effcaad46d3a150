import { isDeepStrictEqual } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { parquetReadObjects } from 'hyparquet';
import * as lib from '../../lib/client/index.js';
import type { Stack } from '../../lib/client/index.js';
import { viewLake } from '../../lib/client/lake.js';
import { groupBy, range, take } from '../../lib/collections.js';
import { sum } from '../../lib/maths/numbers.js';
import type { Edits } from '../../lib/model/edits.js';
import { folders } from '../../lib/store/lake/paths.js';
import type { Notification } from '../../lib/summaries/notification.js';
import { ALARMS, HEALTH } from '../../lib/summaries/vocabulary.js';
import type { Editor } from './editor.js';
import { countsOf, edited, inForce } from './model.js';
import { FOLLOWED, PUBLISHED_ENTITY, type Workload } from './workload.js';

/** How a list of keys differs from the one expected, in which each key stands once. */
function compare(expected: readonly unknown[], found: readonly unknown[]) {
  const [wanted, distinct] = [new Set(expected), new Set(found)];
  return {
    lost: expected.filter((key) => !distinct.has(key)).length,
    duplicated: found.length - distinct.size,
    unexpected: [...distinct].filter((key) => !wanted.has(key)).length,
  };
}

const QUALITY_CODES = { 3: 'suspect', 4: 'bad' };

const serialOf = (sent: number) => (sent < 0 ? -1 - sent : sent);
const markOf = ({ variable, quality, reason }) => [variable, `${quality} ${reason}`];
const placeOf = (device, time, id) => JSON.stringify([device, time, id]);

/** All that the library says of a device type. */
async function observe(stack: Stack) {
  const entries = await take(lib.quarantined(stack));
  const [rows, messages] = [entries.filter((e) => e.values), entries.filter((e) => !e.values)];
  const byPlace = groupBy(rows, (entry) => placeOf(entry.device, entry.time, entry.readingId));
  const readings = (await take(lib.readings(stack, { raw: true }))).map(
    ({ device, time, id, raw, values, marks = [], rejected }) => {
      const own = byPlace.get(placeOf(device, time, id)) ?? [];
      // Every value of a rejected reading is marked bad, and only the quarantine has their own findings.
      const findings = rejected ? own.flatMap((entry) => entry.findings) : marks;
      const listed = own.map((entry) => entry.variable ?? 'whole').sort();
      const serial = serialOf(raw.serial as number);
      return {
        serial,
        device,
        time,
        id,
        raw,
        values,
        rejected,
        listed,
        marks: Object.fromEntries(findings.map(markOf)),
      };
    },
  );
  return {
    readings,
    unreadable: messages.map(({ payload }) => Number(/"serial":(\d+)/.exec(atob(payload))?.[1])),
    strayEntries: rows.length - sum(readings.map(({ listed }) => listed.length)),
    status: await lib.status(stack),
    recount: await lib.recount(stack),
    devices: await take(lib.devices(stack, { type: stack.config.type })),
  };
}

/** The rows of the table's Parquet files, which is what any other reader of the lake sees. */
async function tableRows(stack: Stack) {
  const { files, lake } = await viewLake(stack);
  const rows = [];
  for (const { path } of files) {
    const file = new Uint8Array(await lake.objects.get(folders.table(stack.config) + path)).buffer;
    for (const row of await parquetReadObjects({
      file,
      compressors: { GZIP: (bytes) => gunzipSync(bytes) },
    })) {
      const cells = (end: string) =>
        Object.fromEntries(stack.config.variables.map(({ name }) => [name, row[name + end]]));
      rows.push({
        serial: serialOf(row.serial_raw),
        values: cells(''),
        raw: cells('_raw'),
        rejected: row.weir_rejected,
        qualities: cells('_quality'),
      });
    }
  }
  return rows;
}

/** Corrections are rounded, and the model's are not. */
const isClose = (a, b) =>
  Object.keys(b).every(
    (name) =>
      a[name] === b[name] ||
      (a[name] !== null && b[name] !== null && Math.abs(a[name] - b[name]) < 1e-8),
  );

/** Whether a reading is as it was sent, and is held back for what the workload made wrong with it. */
function isAsSent({ device, time, raw, rejected, marks }, sent: Workload['readings'][number]) {
  const { flow, level, serial } = (sent?.values ?? {}) as Record<string, number | string>;
  return (
    isDeepStrictEqual(
      [device, time, raw],
      [sent?.device, sent?.time ?? time, { ...sent?.values, flow: flow === 'wet' ? null : flow }],
    ) &&
    (flow !== 'wet' || marks.flow === 'bad unreadable') &&
    (level !== 250 || marks.level === 'bad range') &&
    ((serial as number) >= 0 || rejected)
  );
}

/**
 * Compares what is stored with what was sent, and with what the model makes of the edits. It then
 * undoes them all, which is how it learns what the gate said of each reading.
 */
export async function auditType(editor: Editor) {
  const { stack, workload } = editor;
  const edits = groupBy(inForce(editor.made), ({ device }) => device);
  const made = editor.made.map(({ id }) => id);
  const listed = (await lib.edits(stack, { type: stack.config.type })).map(({ id }) => id);
  const [now, table] = [await observe(stack), await tableRows(stack)];
  await editor.undoAll();
  const judged = await observe(stack);

  const expected = judged.readings.map((own) => edited(own, edits.get(own.device) ?? []));
  const bySerial = new Map(expected.map((own) => [own.serial, own]));
  const differs = (found) => {
    const own = bySerial.get(found.serial);
    return (
      !own ||
      !isClose(found.values, own.values) ||
      !isDeepStrictEqual([found.raw, found.rejected], [own.raw, own.rejected])
    );
  };
  const isMisedited = (found) => {
    if (differs(found)) return true;
    const { marks, rejected } = bySerial.get(found.serial);
    const withheld = Object.keys(marks).filter((name) => marks[name].startsWith('bad'));
    return !isDeepStrictEqual(
      [found.marks, found.listed],
      [marks, rejected ? ['whole'] : withheld.sort()],
    );
  };
  const isMisfiled = (row) => {
    if (differs(row)) return true;
    const { marks } = bySerial.get(row.serial);
    const isWrong = ([name, code]) => QUALITY_CODES[code] !== marks[name]?.split(' ')[0];
    return !row.rejected && Object.entries(row.qualities).some(isWrong);
  };
  const serials = (rows) => rows.map(({ serial }) => serial);
  const counts = countsOf(expected);
  const figures = {
    sent: workload.readings.length,
    stored: counts.accepted,
    quarantined: counts.rejected + now.unreadable.length,
    withheld: counts.withheld,
    ...compare(range(workload.readings.length), [...serials(now.readings), ...now.unreadable]),
    altered: judged.readings.filter((own) => !isAsSent(own, workload.readings[own.serial])).length,
    edits: {
      made: made.length,
      released: editor.released,
      changed: expected.filter((own, i) => !isClose(own.values, judged.readings[i].values)).length,
      ...compare(made, listed),
      altered: now.readings.filter(isMisedited).length + now.strayEntries,
    },
    lake: {
      rows: table.length,
      ...compare(serials(expected), serials(table)),
      altered: table.filter(isMisfiled).length,
    },
    statistics: auditStatistics(workload, { now, judged, expected }),
  };
  return { figures, stored: now.readings.filter(({ rejected }) => !rejected) };
}

/** The running counts must be complete, and follow the edits exactly. */
function auditStatistics({ readings: sent }: Workload, { now, judged, expected }) {
  const [after, before] = [expected, judged.readings].map((own) => ({
    ...countsOf(own),
    invalid: now.unreadable.length,
  }));
  const over = (error: (name: string) => number) =>
    sum(Object.keys(after).map((name) => Math.abs(error(name))));
  const deviceErrors = now.devices.map((shown) => {
    const isOwn = ({ device }) => device === shown.device;
    const { accepted, rejected, withheld } = countsOf(expected.filter(isOwn));
    const own = {
      accepted,
      rejected,
      withheld,
      invalid: sent.filter((one) => isOwn(one) && !one.values).length,
    };
    return sum(Object.keys(own).map((name) => Math.abs(shown[name] - own[name])));
  });
  const moved = (name: string) => judged.status[name] + after[name] - before[name];
  return {
    counted: judged.status.rows,
    uncounted: over((name) => Math.max(before[name] - judged.status[name], 0)),
    countedTwice: over((name) => Math.max(judged.status[name] - before[name], 0)),
    misEdited: over((name) => now.status[name] - moved(name)),
    recountErrors: over((name) => now.recount[name] - after[name]),
    deviceErrors: sum(deviceErrors),
  };
}

/**
 * Each fact must be in exactly one notification, and a repeated notification must be the same. A reading that
 * was released or revised is left out: each change is one more fact, or none if a newer value's change replaces it.
 */
export function auditNotifications(
  workload: Workload,
  stored: Awaited<ReturnType<typeof auditType>>['stored'],
  deliveries: readonly Notification[],
  edits: readonly Edits[],
) {
  const isChanged = (device: string, time: number) =>
    edits.some((own) => own.lastAbout({ device, time }) > 0);
  const copies = [...groupBy(deliveries, ({ id }) => id).values()];
  const expected = [
    ...range(workload.facts).map((value) => [PUBLISHED_ENTITY, value].join()),
    ...stored
      .filter(({ device, time }) => FOLLOWED.includes(device) && !isChanged(device, time))
      .flatMap(({ device, time, values }) =>
        Object.entries(values)
          .filter(([, value]) => value !== null)
          .map((fact) => [device, time, ...fact].join()),
      ),
  ];
  const found = copies
    .flatMap(([{ facts }]) => facts)
    .filter(({ property }) => property !== HEALTH && property !== ALARMS)
    .filter(({ subject, time }) => !isChanged(subject, Date.parse(time)))
    .map(({ subject, time, property, value }) =>
      subject === PUBLISHED_ENTITY
        ? [subject, value].join()
        : [subject, Date.parse(time), property, value].join(),
    );
  return {
    delivered: deliveries.length,
    distinct: copies.length,
    facts: expected.length,
    ...compare(expected, found),
    altered: copies.filter((same) => same.some((n) => !isDeepStrictEqual(n, same[0]))).length,
  };
}
