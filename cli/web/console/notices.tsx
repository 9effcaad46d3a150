import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RegimeView } from '../../../lib/gate/index.js';
import type { Overview } from '../data.js';
import { count, counted, duration, percent } from '../format.js';
import { Notice } from '../parts/layout.js';
import { post, useAction } from './api.js';
import { Dialog } from './dialog.js';

/** Whatever an operator should know before looking at anything else. */
export function Notices({ overview: { status, gate } }: { overview: Overview }): VNode {
  const { warmup, snapshot, model, queues } = status;
  return (
    <>
      {warmup && (
        <Notice
          tone="info"
          title="Warming up."
          action={<progress aria-label="Warm-up" value={warmup.held} max={warmup.needed} />}
        >
          {count(warmup.held)} of {counted(warmup.needed, 'reading')} are held. They are judged as
          soon as there are enough to fit the partitions.
        </Notice>
      )}
      {model?.regime && <Regime regime={model.regime} />}
      {queues.deadLetters > 0 && (
        <Notice tone="warning" title={`${counted(queues.deadLetters, 'dead letter')}.`}>
          Nothing is lost yet. Fix what made the functions fail, then run <code>weir redrive</code>.
        </Notice>
      )}
      {snapshot?.stale && (
        <Notice tone="warning" title="The snapshot is stale.">
          No exchange has run for {duration(snapshot.ageSeconds).join(' ')}, so the gate is not
          learning and these counts are behind.
        </Notice>
      )}
      {gate.observeOnly && (
        <Notice tone="info" title="Observing only.">
          Every readable reading is stored. The gate would have rejected {count(status.flagged)} (
          {percent(status.flagged, status.rows)}).
        </Notice>
      )}
    </>
  );
}

function Regime({ regime }: { regime: RegimeView }): VNode {
  const [isAsking, setAsking] = useState(false);
  const { busy, error, run } = useAction();
  const isPending = regime.status === 'pending';
  const approve = (): void => run(() => post('adopt').then(() => setAsking(false)));
  return (
    <>
      <Notice
        tone="warning"
        title={isPending ? 'A new regime awaits approval.' : 'A sensor looks stuck.'}
        action={
          <button type="button" onClick={() => setAsking(true)}>
            Approve…
          </button>
        }
      >
        {percent(regime.rejectedShare)} of recent readings are outliers: <bdi>{regime.detail}</bdi>.
      </Notice>
      {isAsking && (
        <Dialog
          title="Approve the new regime?"
          error={error}
          onClose={() => setAsking(false)}
          actions={
            <button type="button" class="primary" aria-disabled={busy} onClick={approve}>
              Approve
            </button>
          }
        >
          <p class="quoted">
            <bdi>{regime.detail}</bdi>
          </p>
          <p>
            The gate will take readings like these as normal from now on. Those that it has already
            rejected stay in the quarantine until you release them.
          </p>
        </Dialog>
      )}
    </>
  );
}
