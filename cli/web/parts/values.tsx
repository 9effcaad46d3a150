import type { VNode } from 'preact';
import { fateOf } from '../../../lib/model/mark.js';
import type { Report } from '../data.js';
import { count, counted } from '../format.js';
import { Card, Name } from './layout.js';
import { Table, type Column } from './table.js';

const TITLE = 'Withheld and suspect values';
const LISTED = 30;
const COLUMNS: Column<Report['outcome']['marks'][number]>[] = [
  ['Variable', (mark) => <Name text={mark.variable} />],
  ['Reason', (mark) => mark.reason],
  ['Values are', fateOf],
  ['Count', (mark) => count(mark.count), 'number'],
];

/** How many values were withheld or marked, by variable and reason. Nothing, if none was. */
export function MarkedValues({ withheld, suspect, marks }: Report['outcome']): VNode | null {
  if (marks.length === 0) return null;
  const totals = `${counted(withheld, 'value')} withheld, and ${count(suspect)} stored as suspect`;
  const note = marks.length > LISTED ? `${totals}; the ${LISTED} commonest kinds` : totals;
  return (
    <Card title={TITLE} note={note}>
      <Table label={TITLE} look="wrapping" rows={marks.slice(0, LISTED)} columns={COLUMNS} />
    </Card>
  );
}
