import { Command } from 'commander';
import { examples, integer } from '../../cli/options.js';
import { benchQuality } from './stack-quality.js';
import { benchSend } from './stack-send.js';
import { benchThroughput } from './stack-throughput.js';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const flags = new Command('npm run bench:stack --')
  .description(
    "Measure the local stack's throughput, and its functions' memory, size and load time",
  )
  .option(
    '--readings <n>',
    'in the first run; the second has ten times more',
    integer(2000),
    30_000,
  )
  .option('--stream <file>', 'instead, compare its verdicts on a labelled stream with replay')
  .option('--exchange-every <n>', 'rows of that stream between exchanges', integer(1), 100)
  .option(
    '--send <file>',
    "instead, count what is lost of a healthy fleet's file through weir send",
  )
  .option('--json', 'print only JSON', false)
  .addHelpText(
    'after',
    examples('npm run bench:stack', 'npm run bench:stack -- --stream DIR/streams/beijing.csv'),
  )
  .parse()
  .opts();

if (flags.send) await benchSend(flags.send, flags.json);
else if (flags.stream) await benchQuality(flags.stream, flags.exchangeEvery, flags.json);
else await benchThroughput(flags.readings, flags.json);
