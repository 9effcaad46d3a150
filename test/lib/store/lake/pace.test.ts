import { parseConfig } from '../../../../lib/config/config.js';
import { sealMinutes, storeWindowSeconds } from '../../../../lib/store/lake/pace.js';
import { PLANT } from '../../../support/fleet.js';

test.each([
  [{}, 10, 5],
  [{ lake: { gather: true } }, 60, 4],
  [{ lake: { gather: true, flushMinutes: 2 } }, 60, 1],
  [{ lake: { gather: true, flushMinutes: 1 } }, 10, 1],
])(
  'with %j the store gathers for %i s, and seals are %i minutes apart',
  (settings, seconds, minutes) => {
    const config = parseConfig({ ...PLANT, ...settings });
    expect([storeWindowSeconds(config.weir), sealMinutes(config.weir)]).toEqual([seconds, minutes]);
  },
);
