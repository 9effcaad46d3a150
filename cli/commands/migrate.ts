import { command } from '../command.js';
import { open, STACK } from '../connect.js';
import { counted, printResult, progress } from '../terminal.js';

export const migrate = command('migrate', {
  summary: 'Bring the readings that an earlier release stored into the lake',
  takes: {
    '--readings-table <name>': "the earlier release's table, if several could be this stack's",
    '--json': 'print the count as JSON',
    ...STACK,
  },
  notes: `
Run it once, five minutes after the deployment that upgraded the stack, and
again if another command asks for it. When all is in the lake
it deletes the readings table and the earlier lake's files. It is safe while
readings arrive, and safe to interrupt and repeat. weir local runs it by itself.`,
  examples: ['weir migrate --stack weir-plant'],
  async run(flags) {
    const { stack } = await open(flags);
    const { migrate } = await import('../../lib/store/migration/index.js');
    const onProgress = (rows: number): void => progress(counted(rows, 'reading'));
    const migrated = await migrate(stack, { ...flags, onProgress });
    const text = `Migrated ${counted(migrated, 'reading')}. Nothing of an earlier release is left.`;
    printResult(flags, { migrated }, text);
  },
});
