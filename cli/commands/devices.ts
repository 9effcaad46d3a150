import { createInterface } from 'node:readline/promises';
import { Option, type Command } from 'commander';
import type { DeviceFilter } from '../../lib/client/index.js';
import { UsageError } from '../../lib/errors.js';
import { addStackOptions, openChecked, openTypeOf } from '../connect.js';
import { addTypeFilter, addTypeOption } from '../device-type.js';
import { addSignatureOptions } from '../operator/edits.js';
import { deviceJson, deviceTable, formatRelearned } from '../operator/health.js';
import { addListOptions, printList, type ListFlags } from '../operator/listing.js';
import { examples, instant, subcommandHint } from '../options.js';
import { count, note, print, printable, printJson } from '../terminal.js';

interface Flags {
  type?: string;
  json?: boolean;
}

export function declareDevices(program: Command): void {
  const devices = program
    .command('devices')
    .description('List devices with their last readings; recalibrate, retire or erase one')
    .addHelpText('after', subcommandHint('devices list'))
    .addHelpText('after', examples('weir devices --state failing', 'weir devices retire room-7'));

  addListOptions(addStackOptions(addTypeFilter(devices.command('list', { isDefault: true }))))
    .description('List them by name (the default)')
    .option('--name <pattern>', 'only these names; * stands for any text')
    .addOption(
      new Option('--state <state>', 'failing has an open incident').choices([
        'failing',
        'healthy',
        'retired',
      ]),
    )
    .addHelpText('after', examples("weir devices list --name 'freezer-*' --json"))
    .action(runList);

  const onDevice = (name: string): Command =>
    addStackOptions(addTypeOption(devices.command(name)))
      .argument('<device>', 'its name')
      .option('--json', 'print JSON');

  addSignatureOptions(onDevice('recalibrated'))
    .alias('moved')
    .description(
      'Say that it was moved or recalibrated: release its values and learn the new level',
    )
    .option('--variable <name>', 'only one of its sensors')
    .option('--since <time>', 'release from then (default: since it moved)', instant)
    .addHelpText('after', examples('weir devices recalibrated room-7 --variable co2'))
    .action(runRecalibrated);

  onDevice('retire')
    .description('Close its incidents and stop expecting it, until it sends again')
    .addHelpText('after', examples('weir devices retire room-7'))
    .action(runRetire);

  onDevice('erase')
    .description('Delete all that is stored of it, for good')
    .option('--confirm <device>', 'its name again, in place of the question')
    .addHelpText('after', examples('weir devices erase room-7'))
    .action(runErase);
}

async function runList(flags: DeviceFilter & ListFlags, command: Command): Promise<void> {
  const stack = await openChecked(command);
  const { devices } = await import('../../lib/client/index.js');
  const as = { json: deviceJson, table: deviceTable, none: 'No device matches.' };
  await printList(devices(stack, flags), flags, as);
}

async function runRecalibrated(
  device: string,
  flags: Flags & { variable?: string; since?: number },
  command: Command,
): Promise<void> {
  const { recalibrate } = await import('../../lib/client/index.js');
  const result = await recalibrate(await openChecked(command), device, flags);
  if (flags.json) printJson(result);
  else print(`${printable(device)} will learn its new level. ${formatRelearned(result)}`);
}

async function runRetire(device: string, flags: Flags, command: Command): Promise<void> {
  const { retireDevice } = await import('../../lib/client/index.js');
  const closed = await retireDevice(await openChecked(command), device, flags);
  if (flags.json) printJson({ closed });
  else print(`${printable(device)} is retired. Incidents closed: ${count(closed.length)}.`);
}

async function runErase(
  device: string,
  flags: Flags & { confirm?: string },
  command: Command,
): Promise<void> {
  const view = await openTypeOf(command);
  const { eraseDevice } = await import('../../lib/client/index.js');
  const confirm = flags.confirm ?? (await askForName(device, view.config.weir.name));
  const erased = await eraseDevice(view, device, { type: view.config.type, confirm });
  if (flags.json) return printJson(erased);

  const { readings, quarantined, incidents, held, storing } = erased;
  print(
    `Erased ${printable(device)}. Readings: ${count(readings)}, in the quarantine: ${count(quarantined)}, ` +
      `incidents: ${count(incidents)}, held readings: ${count(held)}.`,
  );
  if (storing)
    note('Readings were being stored meanwhile. If it sent any just now, erase it again.');
}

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
