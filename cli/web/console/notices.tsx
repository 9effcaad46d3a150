import type { VNode } from 'preact';
import { SECOND } from '../../../lib/time.js';
import { count, counted, duration, moment, percent } from '../format.js';
import { Name, Notice } from '../parts/layout.js';
import { Ask } from './health/ask.js';
import { approve, ENFORCE } from './health/override-controls.js';
import { useOverview } from './live.js';

/** Whatever an operator should know before looking at anything else. */
export function Notices(): VNode {
  const { status, gate } = useOverview();
  const { warmup, snapshot, model, queues } = status;
  const { observeUntil } = status.overrides;
  const regime = model?.regime;
  return (
    <>
      {warmup && (
        <Notice
          tone="info"
          title="Warming up."
          action={<progress aria-label="Warm-up" value={warmup.held} max={warmup.needed} />}
        >
          {count(warmup.held)} of {counted(warmup.needed, 'reading')}{' '}
          {warmup.held === 1 ? 'is' : 'are'} held. They are judged as soon as there are enough to
          fit the partitions.
        </Notice>
      )}
      {regime && (
        <Notice
          tone="warning"
          title={
            regime.status === 'pending' ? 'A new regime awaits approval.' : 'A sensor looks stuck.'
          }
          action={<Ask control={approve(regime)} />}
        >
          {percent(regime.rejectedShare)} of recent readings are outliers:{' '}
          <Name text={regime.detail} />.
        </Notice>
      )}
      {queues.deadLetters > 0 && (
        <Notice tone="warning" title={`${counted(queues.deadLetters, 'dead letter')}.`}>
          Nothing is lost yet. Fix what made the functions fail, then run <code>weir redrive</code>.
        </Notice>
      )}
      {snapshot?.stale && (
        <Notice tone="warning" title="The snapshot is stale.">
          No exchange has run for {duration(snapshot.ageSeconds * SECOND)}, so the gate is not
          learning and these counts are behind.
        </Notice>
      )}
      {gate.observeOnly && (
        <Notice
          tone="info"
          title={`Observing only${observeUntil === null ? '' : `, until ${moment(observeUntil)}`}.`}
          action={observeUntil !== null && <Ask control={ENFORCE} />}
        >
          Every readable reading is stored. The gate would have rejected {count(status.flagged)} (
          {percent(status.flagged, status.rows)}).
        </Notice>
      )}
    </>
  );
}
