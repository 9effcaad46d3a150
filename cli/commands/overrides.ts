/** `weir mute` and `weir observe`, which change a stack for a stated time. */
import type { Mute } from '../../lib/client/index.js';
import { UsageError } from '../../lib/errors.js';
import { command, type Given } from '../command.js';
import { ALL_TYPES, open, STACK } from '../connect.js';
import { ofType } from '../listing.js';
import { duration, instant } from '../options.js';
import { moment, print, printable } from '../terminal.js';

const WINDOW = {
  '--for <duration>': { help: 'how long, such as 30m, 4h or 2d', parse: duration },
  '--until <time>': {
    help: 'when it ends (UTC unless it says)',
    parse: instant,
    conflicts: ['for'],
  },
  '--off': { help: 'end it now', conflicts: ['for', 'until'] },
};

export const mute = command('mute', {
  summary: "Hold back a device's or a group's notifications for a maintenance window",
  takes: {
    '[device]': 'its name',
    ...ALL_TYPES,
    ...WINDOW,
    '--group <name>': 'a group, in place of a device',
    '--from <time>': { help: 'when it starts (default: now)', parse: instant, conflicts: ['off'] },
    '--note <text>': 'why, for `weir status` to show',
  },
  examples: ['weir mute room-7 --for 4h', 'weir mute --group cold --off'],
  async run(flags) {
    const until = endOf(flags, flags.from);
    const { client, stack } = await open(flags);
    if (until !== null)
      print((await client.mute(stack, { ...flags, until })).map(describeMute).join('\n'));
    else print((await client.unmute(stack, flags)) ? 'Unmuted.' : 'It was not muted.');
  },
});

export const observe = command('observe', {
  summary: 'Switch the whole stack to observe-only for a time: store all, and only flag',
  takes: { ...WINDOW, ...STACK },
  examples: ['weir observe --for 2h', 'weir observe --off'],
  async run(flags) {
    const until = endOf(flags);
    const { client, stack } = await open(flags);
    await client.observeOnly(stack, until);
    print(until === null ? 'The gates enforce as they are configured to.' : describeObserve(until));
  },
});

export function describeMute({ scope, name, type, from, until, note }: Mute): string {
  const start = from > Date.now() ? ` from ${moment(from)}` : '';
  const why = note ? ` (${note})` : '';
  return printable(`Muted${start} until ${moment(until)}: ${scope} ${name}${ofType(type)}${why}.`);
}

export function describeObserve(until: number): string {
  return `OBSERVE-ONLY until ${moment(until)}. \`weir observe --off\` ends it.`;
}

/** When an override that starts at `from` ends. Null for `--off`. */
function endOf(flags: Given<typeof WINDOW>, from = Date.now()): number | null {
  if (flags.off) return null;
  const end = flags.for === undefined ? flags.until : from + flags.for;
  if (end !== undefined) return end;
  throw new UsageError('Say how long, with --for or --until, or give --off.');
}
