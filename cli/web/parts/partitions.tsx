import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { holdsNumbers } from '../../../lib/config/kinds.js';
import { CLOCK } from '../charts/axis.js';
import { standingOf } from '../charts/blame.js';
import { Chart } from '../charts/chart.js';
import { isWithin, lookOf } from '../charts/marks.js';
import { tellingPair } from '../charts/pair.js';
import { drawScatter, layOut, type Scatter } from '../charts/scatter.js';
import type { Frame, PartitionView, Point } from '../data.js';
import { count, counted, labelOf, meanAndSpread, percent } from '../format.js';
import { anyOf, Select, Toggle, type Choice } from './controls.js';
import { Bar, Card, Key, Name, Scroller } from './layout.js';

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
  const [focus, setFocus] = useState<string | null>(null);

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
  const choices: Choice<number>[] = [
    ...frame.variables.map((variable, i) => [i, labelOf(variable)] as const),
    [CLOCK, frame.clock === 'time' ? 'Time' : 'Row'],
  ];
  const tools = (
    <>
      <Select label="Across" value={x} choices={choices} onChange={(i) => setPair([i, y])} />
      <Select
        label="Up"
        value={y}
        choices={choices.slice(0, -1)}
        onChange={(i) => setPair([x, i])}
      />
    </>
  );
  return (
    <Card title="Readings by partition" note={note} tools={tools}>
      <Chart
        label={`Scatter plot of ${axes[1].scale.label} against ${axes[0].scale.label}`}
        draw={drawScatter}
        input={scatter}
      />
      <div class="legend">
        <Legend names={names} focus={focus} onFocus={setFocus} />
        <Key look="cross">{isFlagged ? 'Would be rejected' : refusal}</Key>
        {standings.has('suspect') && <Key look="ring">Suspect</Key>}
        {standings.has('elsewhere') && <Key look="cross faint">For another variable</Key>}
        {beyond > 0 && <Key look="arrow">{count(beyond)} beyond the edge</Key>}
        {lacking > 0 && <span class="key">{count(lacking)} without a value</span>}
        {(beyond > 0 || fitAll) && <Toggle label="Fit all" checked={fitAll} onChange={setFitAll} />}
      </div>
    </Card>
  );
}

interface LegendProps {
  readonly names: readonly string[];
  readonly focus: string | null;
  readonly onFocus: (partition: string | null) => void;
}

function Legend({ names, focus, onFocus }: LegendProps): VNode {
  if (names.length > MAX_LEGEND) {
    const choices = anyOf('All partitions', names);
    return (
      <Select
        label="Highlight"
        value={focus ?? ''}
        choices={choices}
        onChange={(name) => onFocus(name || null)}
      />
    );
  }
  return (
    <>
      {names.map((name, i) => (
        <button
          key={name}
          type="button"
          class="chip"
          aria-pressed={name === focus}
          onClick={() => onFocus(name === focus ? null : name)}
        >
          <Swatch partition={i} /> <Name text={name} />
        </button>
      ))}
    </>
  );
}

function Swatch({ partition }: { partition: number }): VNode {
  const { colour, shape } = lookOf(partition);
  return <i class={`swatch ${shape}`} style={{ background: colour }} />;
}

export function PartitionTable({ frame, partitions }: Props): VNode {
  const numeric = [...frame.variables.entries()].filter(([, variable]) => holdsNumbers(variable));
  const counts = partitions.map((partition) => partition.count);
  const total = counts.reduce((sum, n) => sum + n, 0);
  const largest = Math.max(...counts);
  return (
    <Card
      title={counted(partitions.length, 'partition')}
      note="Size, and mean ± standard deviation of all that each has taken"
    >
      <Scroller label="Partitions">
        <table>
          <thead>
            <tr>
              <th scope="col">Partition</th>
              <th scope="col" class="number">
                Readings
              </th>
              <th scope="col">Share</th>
              {numeric.map(([i, variable]) => (
                <th key={i} scope="col" class="number">
                  <Name text={labelOf(variable)} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {partitions.map(({ name, count: size, moments }, row) => (
              <tr key={name}>
                <th scope="row">
                  <Swatch partition={row} /> <Name text={name} />
                </th>
                <td class="number">{count(size)}</td>
                <td>
                  <Bar share={size / largest} colour={lookOf(row).colour} /> {percent(size, total)}
                </td>
                {numeric.map(([i]) => (
                  <Spread key={i} moments={moments[i]} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}

function Spread({ moments }: { moments: PartitionView['moments'][number] }): VNode {
  if (!moments) return <td class="number muted">–</td>;
  const [mean, std] = meanAndSpread(...moments);
  return (
    <td class="number">
      {mean} <span class="muted">± {std}</span>
    </td>
  );
}
