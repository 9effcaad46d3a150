import { combine } from '../../../cli/console/current-facts.js';
import type { Notification } from '../../../lib/summaries/notification.js';
import { Vocabulary } from '../../../lib/summaries/vocabulary.js';
import { iso } from '../../../lib/time.js';

const vocabulary = new Vocabulary({ synonyms: [], singleValued: [], multiValued: ['alarm'] });

/** Each fact is written as "property value second publisher". */
function summary(sequence: number, lines: string[]) {
  const facts = lines.map((line) => {
    const [property, value, second, publisher = 'pump'] = line.split(' ');
    return { subject: 'pump', property, value, publisher, time: iso(1000 * Number(second)) };
  });
  return { entity: 'pump', sequence, facts } as unknown as Notification;
}

test.each([
  ['a fact joins a reading', ['speed 3 0'], ['owner Ops 5 erp'], ['Ops', '3']],
  ['a newer value replaces an older', ['speed 3 0'], ['Speed 4 5'], ['4']],
  ['a late value does not', ['speed 3 5'], ['speed 4 0'], ['3']],
  ['each publisher has its say', ['speed 3 0'], ['speed 4 5 scada'], ['4', '3']],
  ['a property with many values gathers them', ['alarm hot 0'], ['alarm dry 5'], ['dry', 'hot']],
  ['health stays first', ['health failing 0'], ['a 1 5', 'b 2 5', 'c 3 5'], ['failing', '1', '2']],
  ['until it changes', ['health failing 0'], ['health ok 5'], ['ok']],
])('%s, whichever summary comes first', (_, earlier, later, expected) => {
  const [a, b] = [summary(1, earlier), summary(2, later)];
  const current = combine(a, b, { k: 3, vocabulary });
  expect(current.facts.map(({ value }) => value)).toEqual(expected);
  expect(combine(b, a, { k: 3, vocabulary })).toEqual(current);
});
