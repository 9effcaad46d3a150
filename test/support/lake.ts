import { openLake } from '../../lib/store/lake/open.js';
import type { Stack } from '../../lib/client/index.js';
import { take } from '../../lib/collections.js';
import { folders } from '../../lib/store/lake/paths.js';
import { LakeView } from '../../lib/store/lake/view.js';

/** The files that the log lists, and the paths of those that are really in the table's folder. */
export async function lakeFiles(stack: Stack) {
  const lake = await openLake(stack);
  const folder = folders.table(lake.config);
  const paths = (await take(lake.objects.list(folder))).map((path) => path.slice(folder.length));
  return {
    listed: (await LakeView.open(lake)).files,
    paths: paths.filter((path) => !path.startsWith('_delta_log/')),
  };
}
