import { openLake } from '../../lib/aws/lake.js';
import type { Stack } from '../../lib/client/index.js';
import { take } from '../../lib/collections.js';
import { filesByDay } from '../../lib/lake/catalog.js';
import { EVERYTHING, Skipping } from '../../lib/lake/filter.js';
import type { Lake } from '../../lib/lake/lake.js';
import { folders } from '../../lib/lake/paths.js';

/** The files that the catalog lists, and the paths of those that are really in the table's folder. */
export async function lakeFiles(source: Stack | Lake) {
  const lake = 'objects' in source ? source : await openLake(source);
  return {
    listed: (await take(filesByDay(lake, EVERYTHING, new Skipping()))).flat(),
    paths: await take(lake.objects.list(folders.table(lake.config))),
  };
}
