/** `weir devices` and `weir current`. */
import { createInterface } from 'node:readline/promises';
import type { DeviceInfo } from '../../lib/client/index.js';
import { UsageError } from '../../lib/errors.js';
import { kindInWords } from '../../lib/model/incident.js';
import { quantity } from '../../lib/model/wording.js';
import { published } from '../../lib/formats/incident-message.js';
import { iso } from '../../lib/time.js';
import { command, group, type Declare } from '../command.js';
import { ALL_TYPES, ONE_TYPE, open, openType } from '../connect.js';
import { LISTING, printList, typeColumn } from '../listing.js';
import { instant, SIGNATURE } from '../options.js';
import { count, moment, note, printable, printResult, table, tableOf } from '../terminal.js';
import { formatRelearned } from './incidents.js';

const ONE_DEVICE = { '<device>': 'its name', ...ONE_TYPE, '--json': 'print JSON' };

const list = command('list', {
  summary: 'List them by name',
  isDefault: true,
  takes: {
    ...ALL_TYPES,
    '--group <name>': 'only those of one group',
    '--name <pattern>': 'only these names; * stands for any text',
    '--state <state>': {
      help: 'failing has an open incident',
      choices: ['failing', 'healthy', 'retired'],
    },
    ...LISTING,
  },
  examples: ["weir devices list --name 'freezer-*' --json"],
  async run(flags) {
    const { client, stack } = await open(flags);
    const as = { json: deviceJson, table: deviceTable, none: 'No device matches.' };
    await printList(client.devices(stack, flags), flags, as);
  },
});

const relearning = (name: string, summary: string): Declare =>
  command(name, {
    summary,
    takes: {
      ...ONE_DEVICE,
      ...SIGNATURE,
      '--variable <name>': 'only one of its sensors',
      '--since <time>': { help: 'release its values at the new level from then', parse: instant },
    },
    examples: [`weir devices ${name} room-7 --variable co2`],
    async run({ device, ...flags }) {
      const { client, stack } = await open(flags);
      const result = await client.recalibrate(stack, device, { ...flags, moved: name === 'moved' });
      const text = `${printable(device)} will learn its new level. ${formatRelearned(result)}`;
      printResult(flags, result, text);
    },
  });

const recalibrated = relearning(
  'recalibrated',
  'Say that it was recalibrated or replaced: learn the new level',
);
const moved = relearning(
  'moved',
  'Say that it was moved: release its values and learn the new level',
);

const retire = command('retire', {
  summary: 'Close its incidents and stop expecting it, until it sends again',
  takes: ONE_DEVICE,
  examples: ['weir devices retire room-7'],
  async run({ device, ...flags }) {
    const { client, stack } = await open(flags);
    const closed = await client.retireDevice(stack, device, flags);
    const text = `${printable(device)} is retired. Incidents closed: ${count(closed.length)}.`;
    printResult(flags, { closed }, text);
  },
});

const erase = command('erase', {
  summary: 'Delete all that is stored of it, for good',
  takes: { ...ONE_DEVICE, '--confirm <device>': 'its name again, in place of the question' },
  examples: ['weir devices erase room-7'],
  async run({ device, ...flags }) {
    const { client, stack } = await openType(flags);
    const confirm = flags.confirm ?? (await askForName(device, stack.config.weir.name));
    const erased = await client.eraseDevice(stack, device, { ...flags, confirm });
    const text =
      `Erased ${printable(device)}. Readings: ${count(erased.readings)}, in the quarantine: ${count(erased.quarantined)}, ` +
      `incidents: ${count(erased.incidents)}, held readings: ${count(erased.held)}.`;
    printResult(flags, erased, text);
    if (erased.storing && !flags.json)
      note('Readings were being stored meanwhile. If it sent any just now, erase it again.');
  },
});

export const devices = group('devices', {
  summary: 'List devices with their last readings; recalibrate, retire or erase one',
  examples: ['weir devices --state failing', 'weir devices retire room-7'],
  commands: [list, recalibrated, moved, retire, erase],
});

export const current = command('current', {
  summary: "Show the last good value of each of a device's variables, with its time",
  takes: ONE_DEVICE,
  examples: ['weir current room-7'],
  async run(flags) {
    const { client, stack } = await open(flags);
    const { type, current } = await client.deviceInfo(stack, flags.device, flags);
    const rows = stack.ofType(type).config.variables.map((variable) => {
      if (!Object.hasOwn(current, variable.name)) return [variable.name, '-', '-', '-'];
      const { value, time, quality } = current[variable.name];
      return [variable.name, quantity(variable, value), moment(time), quality];
    });
    printResult(flags, currentJson(current), table(['variable', 'value', 'time', 'quality'], rows));
  },
});

async function askForName(device: string, weir: string): Promise<string> {
  if (!process.stdin.isTTY) {
    throw new UsageError(
      'Nothing was erased. With no terminal to ask on, give --confirm and the name again.',
    );
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const question = `This deletes all of ${printable(device)}'s data from ${weir}, for good. Type its name to go on: `;
  return terminal.question(question).finally(() => terminal.close());
}

function deviceTable(devices: readonly DeviceInfo[]): string {
  return tableOf(devices, {
    device: ({ device }) => device,
    type: typeColumn(devices),
    group: devices.some(({ group }) => group !== null) && (({ group }) => group ?? '-'),
    'last heard': ({ lastHeard }) => moment(lastHeard),
    health: healthOf,
    'last reading': readingOf,
  });
}

function healthOf({ incidents, muted, retiredAt }: DeviceInfo): string {
  if (retiredAt !== null) return 'retired';
  const faults = incidents.map((one) => [one.variable ?? [], kindInWords(one)].flat().join(' '));
  return `${faults.join(', ') || 'ok'}${muted ? ' (muted)' : ''}`;
}

function readingOf({ lastReading }: DeviceInfo): string {
  if (!lastReading) return '-';
  const cells = Object.entries(lastReading.values).map(([name, value]) => {
    const quality = lastReading.qualities[name];
    return `${name}=${value ?? '?'}${quality === 'good' ? '' : ` (${quality})`}`;
  });
  return cells.join(' ');
}

function deviceJson(device: DeviceInfo): object {
  const { lastHeard, lastReading, current, incidents, retiredAt } = device;
  return {
    ...device,
    lastHeard: iso(lastHeard),
    lastReading: lastReading && { ...lastReading, time: iso(lastReading.time) },
    current: currentJson(current),
    incidents: incidents.map(published),
    retiredAt: retiredAt === null ? null : iso(retiredAt),
  };
}

function currentJson(current: DeviceInfo['current']): object {
  return Object.fromEntries(
    Object.entries(current).map(([name, last]) => [name, { ...last, time: iso(last.time) }]),
  );
}
