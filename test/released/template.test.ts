import * as main from '../../index.js';
import * as lib from '../../lib/index.js';
import { deployer } from '../support/template.js';
import { missingFrom, recorded } from './recording.js';
import { CONFIG, templateLines } from './surface.js';

const deploy = deployer();
const released = recorded('template');
let today: ReturnType<typeof templateLines>;
beforeAll(() => void (today = templateLines(deploy(CONFIG))));

test.each([
  ['replaces no table, queue, topic, rule, policy or nested stack', 'resources'],
  ['keeps the name, topic and queue of each rule', 'rules'],
  ['keeps every topic that an IoT policy allows', 'policies'],
  ['keeps every output', 'outputs'],
])('an update from the released template %s', (_, part) => {
  expect(missingFrom(today[part], released[part])).toEqual([]);
});

test('weir-iot exports the constructs, and all of weir-iot/lib', () => {
  expect(missingFrom(Object.keys(main), ['Weir', 'WeirStack', ...Object.keys(lib)])).toEqual([]);
});
