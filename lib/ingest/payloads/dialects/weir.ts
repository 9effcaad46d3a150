/**
 * Weir's own form, in which `weir send` publishes the rows of a file. They have been read once
 * already, so no path, missing-value code or guess at a time's unit applies to them.
 */
import type { Config } from '../../../config/config.js';
import type { Finding } from '../../../model/finding.js';
import type { Reading, Unreadable } from '../../../model/reading.js';
import { assemble } from '../assemble.js';
import { encodeText, isList, isObject, valueAt, type JsonObject } from '../json/json.js';
import { Problem, quote } from '../problem.js';
import { readTags, readText } from '../values/text.js';
import { valueReader } from '../values/values.js';

/** The key that marks this form. Its value is the form's version. */
const MARKER = '$weir';

/** Characters kept of an unreadable row: few enough to fit in a message even if all are escaped. */
const UNREADABLE_TEXT_LENGTH = 20_000;

/** The most characters in the explanation of why a row is unreadable. */
const DETAIL_LENGTH = 1000;

/** The latest instant that a Date can hold, in milliseconds since 1970. */
const END_OF_TIME = 8.64e15;

/** An unreadable one has a `payload` if the quarantine should keep that in place of the message. */
export type FinishedReading = Reading | (Unreadable & { readonly payload?: Uint8Array });

export function isFinished(json: unknown): json is JsonObject {
  return isObject(json) && json[MARKER] === 1;
}

export function finishedReader(
  variables: Config['variables'],
): (json: JsonObject) => FinishedReading {
  const readers = variables.map((variable) => valueReader({ ...variable, missing: [] }));
  return (json) => {
    // Findings are put back as the problems and marks that they were, so the stack's own policy applies.
    const findings = variables.map(({ name }) => findingAbout(name, json.findings));
    const failures = findings.map((found) => (found?.reason === 'unreadable' ? found : undefined));
    const values = isObject(json.values) ? json.values : {};
    const sent = variables.map(({ name }) => valueAt(values, name));
    const parts = {
      device: readText('device', json.device),
      time: readTime(json.time),
      id: readText('id', json.id),
      values: failures.map((failure, i) =>
        failure ? new Problem('bad-value', failure.detail) : readers[i](sent[i]),
      ),
      sent: failures.map((failure, i) => (failure ? (failure.value ?? undefined) : sent[i])),
      marks: findings.some(Boolean) ? findings : undefined,
      tags: readTags(isObject(json.tags) ? Object.entries(json.tags) : []),
    };
    const reading = assemble(parts, variables);
    return decodeUnreadable(json, reading) ?? reading;
  };
}

/** What is read of a finding that `encodeReadings` wrote. The rest follows from the reading. */
type CarriedFinding = Pick<Finding, 'quality' | 'reason' | 'value' | 'detail'>;

function findingAbout(variable: string, findings: unknown): CarriedFinding | undefined {
  if (!isList(findings)) return undefined;
  const finding = findings.filter(isObject).find((item) => item.variable === variable) ?? {};
  const { quality, reason, value } = finding;
  const detail = readText('detail', finding.detail, DETAIL_LENGTH);
  if (quality !== 'bad' && quality !== 'suspect') return undefined;
  if ((reason !== 'unreadable' && reason !== 'sender') || typeof detail !== 'string')
    return undefined;
  const words = reason === 'sender' ? detail.replace(`${variable} `, '') : detail;
  return { quality, reason, value: typeof value === 'string' ? value : null, detail: words };
}

function readTime(time: unknown): number | null | Problem {
  if (time === undefined || time === null) return null;
  const isTime =
    typeof time === 'number' && Number.isInteger(time) && Math.abs(time) <= END_OF_TIME;
  return isTime ? time : new Problem('bad-time', `${quote(time)} is not a time`);
}

/** Reads what `encodeUnreadable` wrote, and gives undefined for an ordinary reading. */
function decodeUnreadable(
  json: JsonObject,
  { device, time }: Reading | Unreadable,
): FinishedReading | undefined {
  const { reason, text } = json;
  const detail = readText('detail', json.detail, DETAIL_LENGTH);
  if (typeof reason !== 'string' || !/^[a-z-]{1,20}$/.test(reason)) return undefined;
  if (typeof detail !== 'string' || typeof text !== 'string') return undefined;
  return { device, time, reason, detail, payload: encodeText(text) };
}

/** A payload that the decoder turns back into exactly these readings. */
export function encodeReadings(
  config: Pick<Config, 'variables'>,
  readings: readonly Reading[],
): Uint8Array {
  const elements = readings.map(({ device, time, id, values, inputFindings, tags }) => ({
    [MARKER]: 1,
    device,
    time,
    id,
    values: Object.fromEntries(config.variables.map(({ name }, index) => [name, values[index]])),
    findings: inputFindings,
    tags,
  }));
  return encodeText(JSON.stringify(elements));
}

/** A payload that takes a file's unreadable row to the quarantine with its own reason and text. */
export function encodeUnreadable(row: Unreadable & { readonly text: string }): Uint8Array {
  const { device, time, reason, detail } = row;
  const text = row.text.slice(0, UNREADABLE_TEXT_LENGTH);
  return encodeText(JSON.stringify({ [MARKER]: 1, device, time, reason, detail, text }));
}
