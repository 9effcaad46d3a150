import type { VNode } from 'preact';
import { REFUSED } from '../charts/marks.js';
import type { Report } from '../data.js';
import { count, counted, percent, setting } from '../format.js';
import { Bar, Card } from '../parts/layout.js';
import { Table, type Column } from '../parts/table.js';

export function Rates({ rates, ratedRows, gate, outcome }: Report): VNode {
  const most = Math.max(...rates.map(({ rejected }) => rejected));
  const byValue = gate.enforce === 'value';
  const which = ratedRows < outcome.rows ? `of the first ${counted(ratedRows, 'row')}` : 'readings';
  const note = `How many ${which} each setting would have ${byValue ? 'marked or ' : ''}rejected`;
  const thisRun = <span class="tag">this run</span>;
  const bar = (part: number): VNode => <Bar share={part / most} colour={REFUSED} />;
  const columns: Column<Report['rates'][number]>[] = [
    ['Setting', ({ rate }) => [setting(rate), ' ', rate === gate.rejectRate && thisRun]],
    [byValue ? 'Unusual' : 'Rejected', ({ rejected }) => count(rejected), 'number'],
    ['Share', ({ rejected }) => [bar(rejected), ' ', percent(rejected, ratedRows)]],
  ];
  return (
    <Card title="At other reject rates" note={note}>
      <Table look="rates" rows={rates} columns={columns} />
      <p class="note">
        The setting is the share of good readings that you accept to{' '}
        {byValue ? 'see marked' : 'lose'}; real faults come on top. Each count is from a replay with
        that <code>--reject-rate</code>.
      </p>
    </Card>
  );
}
