import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { holdsNumbers } from '../../../lib/config/kinds.js';
import { sum } from '../../../lib/maths/numbers.js';
import { CLOCK } from '../charts/axis.js';
import { standingOf } from '../charts/blame.js';
import { Chart } from '../charts/chart.js';
import { isWithin, lookOf } from '../charts/marks.js';
import { tellingPair } from '../charts/pair.js';
import { drawScatter, layOut, type Scatter } from '../charts/scatter.js';
import type { Frame, PartitionView, Point } from '../data.js';
import { count, counted, labelOf, meanAndSpread, percent } from '../format.js';
import { anyOf, Button, Select, Toggle } from './controls.js';
import { Bar, Card, Keys, Name } from './layout.js';
import { Table, type Column } from './table.js';

/** More partitions than this are picked from a list, and the table is their legend. */
const MAX_LEGEND = 12;

interface Props {
  readonly frame: Frame;
  readonly partitions: readonly PartitionView[];
}

export function PartitionScatter(props: Props & { points: readonly Point[]; note: string }): VNode {
  const { frame, partitions, points, note } = props;
  const [[x, y], setPair] = useState(() => tellingPair(frame, partitions, points));
  const [fitAll, setFitAll] = useState(false);
  const [focus, setFocus] = useState('');

  const names = partitions.map(({ name }) => name);
  const readable = points.filter(({ verdict }) => verdict !== 'invalid');
  const scatter: Scatter = { frame, points: readable, partitions: names, x, y, fitAll, focus };
  const { axes, placed } = layOut(scatter);
  const beyond = placed.filter((spot) => !isWithin(spot)).length;
  const lacking = readable.length - placed.length;
  const isFlagged = readable.some(({ detail, partition }) => detail !== null && partition !== null);
  const standings = new Set(placed.map(({ point }) => standingOf(point, frame, [x, y])));
  const hasWithheld = readable.some(({ marks }) => marks?.some(({ withheld }) => withheld));
  const refusal = hasWithheld ? 'Rejected or withheld' : 'Rejected';
  const variables = frame.variables.map((variable, i) => [i, labelOf(variable)] as const);
  const choices = [...variables, [CLOCK, frame.clock === 'time' ? 'Time' : 'Row'] as const];
  const tools = [
    <Select label="Across" value={x} choices={choices} onChange={(i) => setPair([i, y])} />,
    <Select label="Up" value={y} choices={variables} onChange={(i) => setPair([x, i])} />,
  ];
  const keys = {
    cross: isFlagged ? 'Would be rejected' : refusal,
    ring: standings.has('suspect') && 'Suspect',
    'cross faint': standings.has('elsewhere') && 'For another variable',
    arrow: beyond > 0 && `${count(beyond)} beyond the edge`,
  };
  const chips = names.map((name, i) => (
    <Button
      class="chip"
      aria-pressed={name === focus}
      does={() => setFocus(name === focus ? '' : name)}
    >
      <PartitionName name={name} index={i} />
    </Button>
  ));
  const listed = anyOf('All partitions', names);
  const list = <Select label="Highlight" value={focus} choices={listed} onChange={setFocus} />;
  const label = `Scatter plot of ${axes[1].scale.label} against ${axes[0].scale.label}`;
  return (
    <Card title="Readings by partition" note={note} tools={tools}>
      <Chart label={label} draw={drawScatter} input={scatter} />
      <div class="legend">
        {names.length > MAX_LEGEND ? list : chips}
        <Keys keys={keys} />
        {lacking > 0 && <span class="key">{count(lacking)} without a value</span>}
        {(beyond > 0 || fitAll) && <Toggle label="Fit all" checked={fitAll} onChange={setFitAll} />}
      </div>
    </Card>
  );
}

function PartitionName({ name, index }: { name: string; index: number }): VNode {
  const { colour, shape } = lookOf(index);
  return (
    <>
      <i class={`swatch ${shape}`} style={{ background: colour }} /> <Name text={name} />
    </>
  );
}

export function PartitionTable({ frame, partitions }: Props): VNode {
  const counts = partitions.map((partition) => partition.count);
  const [total, largest] = [sum(counts), Math.max(...counts)];
  const share = ({ count: size }: PartitionView, row: number): VNode => (
    <>
      <Bar share={size / largest} colour={lookOf(row).colour} /> {percent(size, total)}
    </>
  );
  const columns: Column<PartitionView>[] = [
    ['Partition', ({ name }, row) => <PartitionName name={name} index={row} />],
    ['Readings', (partition) => count(partition.count), 'number'],
    ['Share', share],
  ];
  for (const [i, variable] of frame.variables.entries()) {
    const heading = <Name text={labelOf(variable)} />;
    if (holdsNumbers(variable)) columns.push([heading, (own) => spread(own.moments[i]), 'number']);
  }
  const note = 'Size, and mean ± standard deviation of all that each has taken';
  return (
    <Card title={counted(partitions.length, 'partition')} note={note}>
      <Table label="Partitions" rows={partitions} columns={columns} />
    </Card>
  );
}

function spread(moments: PartitionView['moments'][number]): ComponentChildren {
  if (!moments) return <span class="muted">–</span>;
  const [mean, std] = meanAndSpread(...moments);
  return [mean, <span class="muted"> ± {std}</span>];
}
