import fc from 'fast-check';
import { parseTime, timeParser } from '../../../../lib/ingest/payloads/time.js';
import { readingsDecoder } from '../../../../lib/ingest/payloads/index.js';
import { bytesOf, configWith } from './support.js';

const iso = (time) => new Date(time).toISOString();

test.each([
  '2024-03-15T18:30:00Z',
  '2024-03-15 18:30',
  ' 2024-03-15t18:30:00,000z ',
  '2024-03-16T00:00:00+05:30',
  '2024-03-15 13:30:00 -0500',
  '2024-03-15 19:30:00+01',
  '2024-03-15 18:30:00 +0000 UTC',
  '2024-03-15T19:30:00+01:00[Europe/Paris]',
  '2024-03-15 19:30:00 CET',
  '2024/3/15 6:30 PM',
  '2024.03.15 18.30.00',
  '2024-03-15_18-30-00',
  '2024年3月15日 18:30',
  '20240315T183000Z',
  '20240315183000',
  202403151830,
  '15/03/2024 18:30:00',
  '15.03.24, 18:30',
  '3/15/2024 6:30:00\u202fp.m.',
  '15-Mar-24 18:30',
  '15MAR2024:18:30:00',
  '15/Mar/2024:18:30:00 +0000',
  'March 15th, 2024 at 6:30pm',
  'Fri, 15 Mar 2024 18:30:00 GMT',
  'Fri Mar 15 18:30:00 UTC 2024',
  'Fri Mar 15 2024 19:30:00 GMT+0100 (Central European Standard Time)',
  '1.7105274e9',
])('reads %j', (input) => {
  expect(iso(parseTime(input))).toBe('2024-03-15T18:30:00.000Z');
});

test.each([
  ['2024-02-29', '2024-02-29T00:00:00.000Z'],
  ['2024-02-29 24:00', '2024-03-01T00:00:00.000Z'],
  ['2024-03-15 12:05 AM', '2024-03-15T00:05:00.000Z'],
  ['03.04.2024', '2024-04-03T00:00:00.000Z'],
  [1710527400.25, '2024-03-15T18:30:00.250Z'],
])('reads %j as %s', (input, expected) => {
  expect(iso(parseTime(input))).toBe(expected);
});

test.each([
  '',
  'noon',
  '18:30',
  '2023-02-29',
  '2024-13-01',
  '2024-01-01 25:00',
  '2024-01-01 13:00 PM',
  '2024-01-01 10:00 IST',
  '03/04/2024',
  '1 Foo 2024',
  -1,
  1e30,
  NaN,
  true,
  {},
])('refuses %j', (input) => expect(parseTime(input)).toBeNaN());

it('follows a given order of day and month, even against the date', () => {
  expect(iso(timeParser({ dateOrder: 'mdy' })('03/04/2024'))).toMatch('2024-03-04');
  expect(iso(timeParser({ dateOrder: 'dmy' })('03/04/2024'))).toMatch('2024-04-03');
  expect(timeParser({ dateOrder: 'dmy' })('03/15/2024')).toBeNaN();
});

test.each([
  ['2024-01-15 12:00', '2024-01-15T17:00'],
  ['2024-07-15 12:00', '2024-07-15T16:00'],
  ['2024-03-10 02:30', '2024-03-10T07:30'],
  ['2024-11-03 01:30', '2024-11-03T05:30'],
  ['2024-11-03 02:00', '2024-11-03T07:00'],
  ['2024-07-15 12:00Z', '2024-07-15T12:00'],
])('reads %s in New York as %s', (input, expected) => {
  expect(iso(timeParser({ timeZone: 'America/New_York' })(input))).toMatch(expected);
});

test.each([
  ['05:30:02', '05:30'],
  ['06:29:00', '06:30'],
  ['06:30:02', '06:30'],
  ['09:00:00', '05:30'],
])('a message of the repeated hour that is received at %s UTC is from %s', (received, expected) => {
  const decode = readingsDecoder(configWith({ payload: { timeZone: 'America/New_York' } }));
  const payload = bytesOf({ time: '2024-11-03T01:30:00', temperature: 20 });
  const receivedAt = Date.parse(`2024-11-03T${received}Z`);
  const [{ time }] = decode({ payload, topic: 't', partition: 'north', receivedAt });
  expect(iso(time)).toMatch(`T${expected}`);
});

it('reads any instant from 1980 to 2200 in ISO 8601 and in every epoch unit', () => {
  fc.assert(
    fc.property(fc.integer({ min: Date.UTC(1980, 0), max: Date.UTC(2200, 0) }), (time) => {
      const spellings = [iso(time), time / 1000, time, time * 1000, `${time}000000`];
      expect(spellings.map(parseTime)).toEqual(spellings.map(() => time));
    }),
  );
});
