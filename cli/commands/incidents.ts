import { Option, type Command } from 'commander';
import type { IncidentFilter } from '../../lib/client/index.js';
import { INCIDENT_KINDS } from '../../lib/config/kinds.js';
import { published } from '../../lib/formats/incident-message.js';
import { addStackOptions, openChecked, openStackOf } from '../connect.js';
import { addTypeFilter } from '../device-type.js';
import { addSignatureOptions, printEdit } from '../operator/edits.js';
import { formatRelearned, incidentTable } from '../operator/health.js';
import { addListOptions, printList, type ListFlags } from '../operator/listing.js';
import { addRangeOptions, examples, subcommandHint } from '../options.js';
import { print, printJson } from '../terminal.js';

type Signed = { author?: string; note?: string; json?: boolean };
type Flags = IncidentFilter & ListFlags & { open?: boolean; closed?: boolean };

export function declareIncidents(program: Command): void {
  const incidents = program
    .command('incidents')
    .description('List alarms and the faults of sensors, and acknowledge or settle one')
    .addHelpText('after', subcommandHint('incidents list'))
    .addHelpText('after', examples('weir incidents --open', 'weir incidents accept ID'));

  const list = addStackOptions(addTypeFilter(incidents.command('list', { isDefault: true })));
  addListOptions(addRangeOptions(list))
    .description('List them, most recently opened first (the default)')
    .option('--open', 'only those that are open')
    .addOption(new Option('--closed', 'only those that have closed').conflicts('open'))
    .addOption(new Option('--kind <kind>', 'only one kind').choices(INCIDENT_KINDS))
    .option('--device <name>', 'only those of one device')
    .option('--variable <name>', 'only those of one variable')
    .addHelpText('after', examples('weir incidents list --kind stuck --from 2026-01-05'))
    .action(runList);

  const settling = (name: string): Command =>
    addSignatureOptions(addStackOptions(incidents.command(name)))
      .argument('<id>', 'from the list')
      .option('--json', 'print JSON')
      .addHelpText('after', examples(`weir incidents ${name} 0k3f9x2m1qa`));
  settling('acknowledge')
    .alias('ack')
    .description('Say that you are seeing to it. It stays open')
    .action(runAcknowledge);
  settling('accept')
    .description('Say that it was real: close it, release its values and learn the new level')
    .action(runAccept);
  settling('fault')
    .description("Say that it was the sensor's fault: flag its values as bad, until it recovers")
    .action(runFault);
}

async function runList(flags: Flags, command: Command): Promise<void> {
  const stack = await openChecked(command);
  const { incidents } = await import('../../lib/client/index.js');
  const state = flags.open ? 'open' : flags.closed ? 'closed' : undefined;
  await printList(incidents(stack, { ...flags, state }), flags, {
    json: published,
    table: incidentTable,
    none: 'No incident matches.',
  });
}

async function runAcknowledge(id: string, flags: Signed, command: Command): Promise<void> {
  const { acknowledgeIncident } = await import('../../lib/client/index.js');
  const incident = await acknowledgeIncident(await openStackOf(command), id, flags);
  if (flags.json) printJson(published(incident));
  else print(incidentTable([incident]));
}

async function runAccept(id: string, flags: Signed, command: Command): Promise<void> {
  const { acceptIncident } = await import('../../lib/client/index.js');
  const result = await acceptIncident(await openStackOf(command), id, flags);
  if (flags.json) printJson(result);
  else print(formatRelearned(result));
}

async function runFault(id: string, flags: Signed, command: Command): Promise<void> {
  const { confirmFault } = await import('../../lib/client/index.js');
  printEdit(await confirmFault(await openStackOf(command), id, flags), flags);
}
