import { command } from '../command.js';
import { ONE_TYPE, openType } from '../connect.js';
import { print, printable, printJson } from '../terminal.js';

export const adopt = command('adopt', {
  summary: 'Approve the new regime that `weir status` shows',
  takes: { ...ONE_TYPE, '--json': 'print JSON' },
  examples: ['weir adopt --stack weir-plant'],
  async run(flags) {
    const { client, stack } = await openType(flags);
    const adopted = await client.adopt(stack);
    if (flags.json) return printJson({ adopted });
    print(`Adopted: ${printable(adopted.detail)}.`);
    const type = stack.config.weir.deviceTypes.length > 1 ? ` --type ${stack.config.type}` : '';
    print(
      `To judge again what was rejected meanwhile: weir quarantine release --all --reason outlier${type}`,
    );
  },
});
