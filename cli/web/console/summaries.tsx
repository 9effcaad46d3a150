import type { VNode } from 'preact';
import type { SummaryFact } from '../../../lib/summaries/notification.js';
import { parseQuery } from '../../../lib/summaries/query.js';
import type { Entities, Summary } from '../data.js';
import { count, moment, quantity } from '../format.js';
import { Select } from '../parts/controls.js';
import { Card, Empty, Name, Notice } from '../parts/layout.js';
import { link, useAddress } from './address.js';
import { post } from './api.js';
import { useLive, useOverview } from './live.js';
import { knownDevices, Search } from './search.js';
import { Loaded } from './states.js';

const SIZES = [3, 5, 10, 20].map((k) => [k, String(k)] as const);
const SUGGESTIONS = 4;

export function SummariesView(): VNode {
  const { params, change, field } = useAddress();
  const { entity } = params;
  const k = SIZES.find(([, text]) => text === params.k)?.[0] ?? 5;
  const terms = entity ? { entity, k } : null;
  const live = useLive<Entities>('entities', terms, { request: post, seconds: () => 1 });
  const suggested = knownDevices(useOverview()).slice(0, SUGGESTIONS);
  const hint = 'Device, id, keywords or *';
  return (
    <>
      <Card title="Summaries" note="The few current facts about an entity, as they arrive">
        <div class="filters">
          <Search label="Entity" placeholder={hint} action="Subscribe" {...field('entity')} />
          <Select label="Facts in each" value={k} choices={SIZES} onChange={(k) => change({ k })} />
        </div>
        {!entity && (
          <Empty title="Name an entity to subscribe to it">
            The subscription ends by itself a minute after you leave this view.
            <span class="suggestions">
              {suggested.map((device) => (
                <a key={device} class="chip" href={summariesOf(device)}>
                  <Name text={device} />
                </a>
              ))}
            </span>
          </Empty>
        )}
      </Card>
      {entity && (
        <Loaded live={live} what="the subscription">
          {(found) => <Arrivals {...found} entity={entity} />}
        </Loaded>
      )}
    </>
  );
}

/** Links to one device's summaries. A name that would be taken for keywords goes in brackets. */
export function summariesOf(device: string): string {
  const query = parseQuery(device);
  const isExact = query.type === 'exact' && query.id === device;
  return link('summaries', { entity: isExact ? device : `<${device}>` });
}

function Arrivals({ summaries, hasLeftOut, entity }: Entities & { entity: string }): VNode {
  if (summaries.length === 0) {
    return (
      <Empty title="Subscribed, and waiting" role="status">
        A summary comes a few seconds after the next reading or fact that matches{' '}
        <Name text={entity} look="strong" />.
      </Empty>
    );
  }
  return (
    <>
      {hasLeftOut && (
        <Notice tone="info" title="More entities match than are shown.">
          These are the {count(summaries.length)} that were heard from last. Search by name or
          keywords to see another.
        </Notice>
      )}
      <div class="summaries">{summaries.map(summaryCard)}</div>
    </>
  );
}

function summaryCard(summary: Summary): VNode {
  const { entity, facts, receivedAt } = summary;
  const note = `Updated at ${moment(receivedAt).slice(-8)} UTC`;
  return (
    <Card key={entity} title={term(entity)} note={note}>
      <dl class="pairs">{facts.map((fact) => factRow(fact, summary))}</dl>
    </Card>
  );
}

/** A fact can also be about another entity, and have this one as its value. */
function factRow(fact: SummaryFact, { entity, outdated }: Summary): VNode {
  const { subject, property, value, unit, quality, publisher, time } = fact;
  const source = [publisher, time && moment(Date.parse(time))].filter(Boolean).join(' · ');
  const isIncoming = subject !== entity;
  const isOld = publisher === entity && outdated.includes(property);
  return (
    <div>
      <dt>{[term(property), isIncoming && ' of']}</dt>
      <dd>
        {term(isIncoming ? subject : quantity(value, unit))}
        {quality && <span class="tag">{quality}</span>}
        {isOld && <span class="tag rejected">old: later values were bad</span>}
        <Name text={source} look="note" />
      </dd>
    </div>
  );
}

/** Shows an IRI by its last part. */
function term(text: string): VNode {
  const local = /^https?:\/\/\S*[/#]([^\s/#]+)$/.exec(text)?.[1];
  return <Name text={local ?? text} title={local && text} />;
}
