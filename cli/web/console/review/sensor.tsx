/** One sensor's chart, with the means to move about in it and to edit it. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EditRecord } from '../../../../lib/client/index.js';
import type { Estimated } from '../../../../lib/client/review/estimates.js';
import type { History } from '../../../../lib/client/review/history.js';
import { Chart } from '../../charts/chart.js';
import { count, counted, moment } from '../../format.js';
import { Button, Toggle } from '../../parts/controls.js';
import { Empty, Keys, type Span } from '../../parts/layout.js';
import { useLive, useSettled } from '../live.js';
import { Loaded } from '../states.js';
import { drawHistory, SLICES } from './drawing.js';
import { EditList } from './edit-list.js';
import { Editor } from './editor.js';
import { useKeys } from './keys.js';
import { Overlay } from './overlay.js';
import { selecting, shifted, zoomed, type Proposal, type Sensor } from './proposal.js';

/** The last answer is kept until the next has come, so that the chart never goes blank. */
const ASKING = { seconds: () => 30, keepsLast: true };
/** A range is asked for once it has stood for this many milliseconds. */
const SETTLED = 120;
const ARROWS: Partial<Record<string, string>> = { ArrowLeft: '←', ArrowRight: '→' };

interface Props {
  readonly sensor: Sensor;
  readonly unit?: string;
  readonly peer?: string;
  /** Null for the whole history. */
  readonly span: Span | null;
  readonly onZoom: (span: Span | null) => void;
  readonly proposal: Proposal | null;
  readonly onPropose: (proposal: Proposal | null) => void;
}

export function SensorReview(props: Props): VNode {
  const { sensor, unit, peer, span, onZoom, proposal, onPropose } = props;
  const asked = useSettled(span, SETTLED);
  const query = { ...sensor, ...asked };
  const live = useLive<History>('history', { ...query, slices: SLICES }, ASKING);
  const { from, to } = asked ?? live.data ?? {};
  const peerQuery =
    peer && live.data ? { ...sensor, device: peer, from, to, slices: SLICES / 2 } : null;
  const peerPoints = useLive<History>('history', peerQuery, ASKING).data?.points;
  const estimates = useLive<Estimated[]>('estimates', query, ASKING).data ?? [];
  const edits = useLive<EditRecord[]>('edits', query, ASKING).data ?? [];
  const [fitsAll, setFitsAll] = useState(false);

  const shown = span ?? { from: live.data?.from ?? 0, to: live.data?.to ?? 1 };
  const moves: [key: string, label: string, to: Span | null][] = [
    ['+', 'Zoom in', zoomed(shown, 0.5, proposal ? (proposal.from + proposal.to) / 2 : undefined)],
    ['-', 'Zoom out', zoomed(shown, 2)],
    ['ArrowLeft', 'Earlier', shifted(shown, -0.5)],
    ['ArrowRight', 'Later', shifted(shown, 0.5)],
    ['z', 'To the selection', proposal ? zoomed(proposal, 1.2) : span],
    ['0', 'All', null],
  ];
  useKeys({
    ...Object.fromEntries(moves.map(([key, , to]) => [key, () => onZoom(to)])),
    a: () => onPropose(selecting(shown)),
  });
  const select = (stretch: Span): void =>
    onPropose({ ...(proposal ?? selecting(stretch)), ...stretch });

  const draw = ({ from, to, counts, points }: History): VNode => {
    if (counts.values === 0 && !span && !asked)
      return (
        <Empty title="No numbers are stored for this sensor">
          The device’s name must be exact.
        </Empty>
      );
    const label = `${counted(counts.values, 'value')} from ${moment(from)} to ${moment(to)}`;
    const drawn = { span: shown, points, peer: peerPoints, estimates, proposal, fitsAll };
    const keys = {
      'review-clean': 'clean',
      'review-raw': 'raw',
      'review-suspect': `${count(counts.suspect)} suspect`,
      'review-bad': `${count(counts.bad)} bad`,
      'review-estimate': estimates.length > 0 && 'estimate, within two errors',
      'review-peer': !!peer && `${peer}, on the right axis`,
    };
    return (
      <>
        <div class="tools">
          {moves.map(([key, name, to]) => (
            <Button key={key} does={() => onZoom(to)}>
              {name} <kbd aria-hidden="true">{ARROWS[key] ?? key}</kbd>
            </Button>
          ))}
          <Toggle label="Fit withheld values" checked={fitsAll} onChange={setFitsAll} />
        </div>
        <Overlay
          {...{ points, unit, edits, onZoom }}
          span={shown}
          selected={proposal}
          onSelect={select}
        >
          <Chart label={label} draw={drawHistory} input={drawn} />
          <div class="legend">
            <Keys keys={keys} />
          </div>
        </Overlay>
        {proposal && <Editor sensor={sensor} proposal={proposal} onChange={onPropose} />}
        <EditList edits={edits} />
      </>
    );
  };
  return <Loaded live={live} what="its history" children={draw} />;
}
