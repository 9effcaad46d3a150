import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Doubt, Queue } from '../../../../lib/client/review/queue.js';
import { count, counted, moment } from '../../format.js';
import { Button, field, Select } from '../../parts/controls.js';
import { Card, Empty, Name, type Span } from '../../parts/layout.js';
import { useLive } from '../live.js';
import { Loaded } from '../states.js';
import { useKeys } from './keys.js';
import type { Sensor } from './proposal.js';

const SCOPES = Object.entries({
  fleet: 'All devices',
  device: 'This device',
  sensor: 'This sensor',
});
const ORDERS = Object.entries({ doubt: 'Most doubtful first', time: 'By time' });

export function QueueCard(props: { sensor?: Sensor; onOpen: (stretch: Doubt) => void }): VNode {
  const { sensor, onOpen } = props;
  const [scope, setScope] = useState('fleet');
  const [order, setOrder] = useState('doubt');
  const [month, setMonth] = useState('');
  const [current, setCurrent] = useState<Doubt | null>(null);
  const filter = { fleet: {}, device: { device: sensor?.device }, sensor }[scope];
  const live = useLive<Queue>('queue', { ...filter, ...spanOf(month) }, { seconds: () => 60 });

  const compare = (a: Doubt, b: Doubt): number =>
    (order === 'doubt' ? b.weight - a.weight : 0) ||
    a.from - b.from ||
    a.device.localeCompare(b.device) ||
    a.variable.localeCompare(b.variable);
  const stretches = live.data?.stretches.toSorted(compare) ?? [];
  const open = (stretch?: Doubt): void => {
    if (!stretch) return;
    setCurrent(stretch);
    onOpen(stretch);
  };
  // A stretch leaves the queue once it is settled, so its neighbours are found by their order.
  useKeys({
    n: () => open(stretches.find((own) => !current || compare(own, current) > 0)),
    p: () => open(stretches.findLast((own) => current && compare(own, current) < 0)),
  });
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const item = list.current?.querySelector<HTMLElement>('[aria-current=true]');
    if (item) list.current?.scrollTo(0, item.offsetTop - list.current.clientHeight / 2);
  }, [current]);
  useEffect(() => setCurrent(null), [scope, order, month]);

  /** A choice gives the keyboard back to the chart. */
  const choosing = (set: (value: string) => void) => (value: string) => {
    set(value);
    list.current?.closest<HTMLElement>('.card')?.focus({ preventScroll: true });
  };
  const onInput = ({ target }: Event): void => setMonth((target as HTMLInputElement).value);
  const item = (own: Doubt): VNode => (
    <li key={JSON.stringify([own.device, own.variable, own.from])}>
      <Button aria-current={!!current && compare(own, current) === 0} does={() => open(own)}>
        <b>
          <Name text={own.device} /> · <Name text={own.variable} />
        </b>
        <span class="note">
          {own.reason}, {counted(own.values, 'value')} from {moment(own.from).slice(0, 16)}
        </span>
      </Button>
    </li>
  );
  return (
    <Card title="To review" note="N opens the next stretch, and P the one before">
      <div class="filters">
        <Select label="Of" value={scope} choices={SCOPES} onChange={choosing(setScope)} />
        <Select label="Order" value={order} choices={ORDERS} onChange={choosing(setOrder)} />
        {field('Month', { type: 'month', placeholder: '2026-01', value: month, onInput })}
      </div>
      <ol ref={list} class="queue" aria-label="Stretches to review">
        {stretches.map(item)}
      </ol>
      <Loaded live={live} what="the queue" children={remarks} />
    </Card>
  );
}

function remarks({ stretches: { length }, total, isWhole }: Queue): (VNode | false)[] {
  const notes = [
    total > length && `These are the ${length} most doubtful of ${count(total)}.`,
    !isWhole && 'Only the latest million readings are searched. Choose a month for earlier ones.',
  ];
  const empty = total === 0 && <Empty title="Nothing here needs a look" />;
  return [empty, ...notes.map((note) => !!note && <p class="note">{note}</p>)];
}

function spanOf(month: string): Span | null {
  const [, year, number] = /^(\d{4})-(\d\d)$/.exec(month)?.map(Number) ?? [];
  return year ? { from: Date.UTC(year, number - 1), to: Date.UTC(year, number) } : null;
}
