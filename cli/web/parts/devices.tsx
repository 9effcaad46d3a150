import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { refusalsOf } from '../../../lib/model/device-counts.js';
import { blames } from '../charts/blame.js';
import { Chart } from '../charts/chart.js';
import { REFUSED } from '../charts/marks.js';
import { drawSeries, measuredIn, type Series } from '../charts/series.js';
import type { DeviceView, Frame, Point } from '../data.js';
import { count, counted, labelOf, percent } from '../format.js';
import { Button, Toggle } from './controls.js';
import { Bar, Empty, Keys, Name } from './layout.js';

const FIRST_PANELS = 4;
/** A run shorter than this is ordinary bad luck. */
const NOTABLE_RUN = 3;

interface RankingProps {
  readonly devices: readonly DeviceView[];
  readonly chosen: string | undefined;
  readonly onChoose: (device: string) => void;
}

export function DeviceRanking({ devices, chosen, onChoose }: RankingProps): VNode {
  const most = Math.max(...devices.map(refusalsOf));
  return (
    <ol class="ranking">
      {devices.map((view) => {
        const { device, accepted, rejected, invalid, withheld, flagged = 0 } = view;
        // Those of the run that were released are refusals no longer.
        const run = Math.min(view.run, rejected + invalid);
        const total = accepted + rejected + invalid;
        const notes = [
          (rejected + invalid > 0 ? `${percent(rejected + invalid, total)} of ` : '') +
            counted(total, 'reading'),
          flagged > 0 && `${count(flagged)} would have been refused`,
          withheld > 0 && `${counted(withheld, 'value')} withheld`,
          invalid > 0 && `${count(invalid)} invalid`,
          run >= NOTABLE_RUN && `the last ${count(run)} in a row`,
        ];
        return (
          <li key={device}>
            <Button aria-pressed={device === chosen} does={() => onChoose(device)}>
              <Name text={device} />
              <b>{count(refusalsOf(view))}</b>
              <Bar share={refusalsOf(view) / most} colour={REFUSED} />
              <span class="note">{notes.filter(Boolean).join(' · ')}</span>
            </Button>
          </li>
        );
      })}
    </ol>
  );
}

/** A chart for each variable, starting with those that were blamed most. */
export function SeriesPanels({ frame, points }: { frame: Frame; points: readonly Point[] }): VNode {
  const measured = measuredIn(frame, points);
  const blame = frame.variables.map(({ name }) => points.filter((own) => blames(own, name)).length);
  // The order is kept through live updates, so that no chart moves while it is being read.
  const [firstBlame] = useState(blame);
  const [showAll, setShowAll] = useState(false);
  if (measured.length === 0) return <Empty title="None of these readings could be read" />;

  const marks = points.flatMap((point) => (point.detail === null && point.marks) || []);
  const hasWithheld = marks.some(({ withheld }) => withheld);
  const keys = {
    stroke: 'Accepted',
    cross: `${hasWithheld ? 'Withheld, or rejected' : 'Rejected'} for this variable`,
    ring: marks.some(({ quality }) => quality === 'suspect') && 'Suspect',
    'cross faint': measured.length > 1 && 'For another',
    arrow: 'Beyond the edge',
  };
  const ranked = measured.sort((a, b) => firstBlame[b] - firstBlame[a]);
  const shown = showAll ? ranked : ranked.slice(0, FIRST_PANELS);
  const about = (variable: number): string => `with ${counted(blame[variable], 'rejection')}`;
  return (
    <>
      <Panels series={{ frame, points }} keys={keys} shown={shown} about={about} />
      {ranked.length > FIRST_PANELS && (
        <div class="pager">
          <Button does={() => setShowAll(!showAll)}>
            {showAll ? 'Show fewer variables' : `Show all ${ranked.length} variables`}
          </Button>
        </div>
      )}
    </>
  );
}

interface PanelsProps {
  readonly series: Omit<Series, 'variable' | 'fitAll'>;
  readonly keys: Record<string, string | false | null>;
  /** The indices of the variables. */
  readonly shown: readonly number[];
  /** Ends a chart's description. */
  readonly about: (variable: number) => string;
}

/** Charts of one device's variables, under one legend. */
export function Panels({ series, keys, shown, about }: PanelsProps): VNode {
  const { variables, clock } = series.frame;
  const [fitAll, setFitAll] = useState(false);
  return (
    <>
      <div class="legend">
        <Keys keys={keys} />
        <Toggle label="Fit all" checked={fitAll} onChange={setFitAll} />
      </div>
      {shown.map((variable) => (
        <Chart
          key={variable}
          label={`${labelOf(variables[variable])} by ${clock}, ${about(variable)}`}
          draw={drawSeries}
          input={{ ...series, variable, fitAll }}
        />
      ))}
      <p class="axis-label across">{clock === 'time' ? 'Time (UTC)' : 'Row'}</p>
    </>
  );
}
