/** The page of `weir report`. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Completeness } from '../../../lib/client/report.js';
import { sum } from '../../../lib/maths/numbers.js';
import type { StackPage } from '../data.js';
import { count, counted, moment, percent } from '../format.js';
import { anyOf, Select } from '../parts/controls.js';
import { Edit } from '../parts/edit.js';
import { Card, Empty, Masthead, Name } from '../parts/layout.js';
import { Table, type Column } from '../parts/table.js';
import { Incidents } from './incidents.js';

/** A month with less than this is drawn as lacking. */
const COMPLETE = 0.9;

export function StackReport(report: StackPage): VNode {
  const { source, span, version, madeAt, edits, editCount } = report;
  const part = editCount > edits.length ? `. The latest ${count(edits.length)} are shown` : '';
  return (
    <>
      <Masthead title={source}>
        <span class="note">
          {span && `${moment(span[0])} to ${moment(span[1])} · `}times in UTC · made by Weir{' '}
          {version} at {moment(madeAt)}
        </span>
      </Masthead>
      <main>
        {span ? <Months {...report} /> : <Empty title="No readings are stored for that time" />}
        {span && <Incidents {...report} />}
        <Card title="Edits" note={`${counted(editCount, 'edit')} in force${part}`}>
          <ul class="edit-list whole">
            {edits.map((edit) => (
              <Edit key={edit.id} edit={edit} />
            ))}
          </ul>
        </Card>
      </main>
    </>
  );
}

function Months({ variables, months, completeness, deviceCount, timeZone }: StackPage): VNode {
  const [variable, setVariable] = useState('');
  const cell = (shares: readonly (number | null)[]): VNode | string => {
    const chosen = shares.flatMap((share, i) =>
      !variable || variables[i] === variable ? (share ?? []) : [],
    );
    if (chosen.length === 0) return '–';
    const share = sum(chosen) / chosen.length;
    return share < COMPLETE ? <span class="lacking">{percent(share)}</span> : percent(share);
  };
  const columns: Column<Completeness>[] = [
    ['Device', ({ device }) => <Name text={device} />],
    ...months.map((month, i): Column<Completeness> => [month, (own) => cell(own.coverage[i])]),
  ];
  const least = `. The ${count(completeness.length)} least complete of ${counted(deviceCount, 'device')}`;
  const part = deviceCount > completeness.length ? least : '';
  const note = `The share of the expected values that were usable, by the months of ${timeZone}${part}`;
  const choices = anyOf('All', variables);
  const tools = (
    <Select label="Variable" value={variable} choices={choices} onChange={setVariable} />
  );
  return (
    <Card title="Completeness" note={note} tools={tools}>
      <Table label="Completeness by device and month" rows={completeness} columns={columns} />
    </Card>
  );
}
