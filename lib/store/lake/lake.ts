import type { Config } from '../../config/config.js';
import type { Objects } from '../../aws/objects.js';
import type { Edits } from '../../model/edits.js';
import type { UnitConverter } from '../../model/units/converter.js';

/** One device type's part of the lake. */
export interface Lake {
  readonly config: Config;
  readonly objects: Objects;
  readonly converter: UnitConverter;
  readEdits(): Promise<Edits>;
}
