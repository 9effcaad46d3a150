import type { VNode } from 'preact';
import type { SummaryFact } from '../../../lib/summaries/notification.js';
import type { Summary } from '../data.js';
import { count, counted, moment, number, quantity } from '../format.js';
import { Select } from '../parts/controls.js';
import { Card, Empty, Name } from '../parts/layout.js';
import { post, useLive } from './api.js';
import { go, link, type ViewProps } from './route.js';
import { knownDevices, Search } from './search.js';
import { Loaded } from './states.js';

const SIZES = [3, 5, 10, 20].map((k) => [k, String(k)] as const);
const SUGGESTIONS = 4;

export function SummariesView({ overview, params }: ViewProps): VNode {
  const { entity = '' } = params;
  const k = SIZES.find(([, text]) => text === params.k)?.[0] ?? 5;
  const devices = knownDevices(overview);
  return (
    <>
      <Card title="Summaries" note="The few current facts about an entity, as they arrive">
        <div class="filters">
          <Search
            label="Entity"
            placeholder="A device, an id, keywords, or * for all"
            action="Subscribe"
            value={entity}
            suggestions={devices}
            onSubmit={(text) => go('summaries', { ...params, entity: text })}
          />
          <Select
            label="Facts in each"
            value={k}
            choices={SIZES}
            onChange={(to) => go('summaries', { entity, k: String(to) })}
          />
        </div>
        {entity === '' && (
          <Empty title="Name an entity to subscribe to it">
            The subscription ends by itself when you leave this view.
            <span class="suggestions">
              {devices.slice(0, SUGGESTIONS).map((device) => (
                <a key={device} class="chip" href={link('summaries', { entity: `<${device}>` })}>
                  <Name text={device} />
                </a>
              ))}
            </span>
          </Empty>
        )}
      </Card>
      {entity !== '' && <Arrivals entity={entity} k={k} />}
    </>
  );
}

function Arrivals(terms: { entity: string; k: number }): VNode {
  const live = useLive(JSON.stringify(terms), () => post<Summary[]>('watch', terms), {
    seconds: () => 1,
  });
  return (
    <Loaded live={live} what="the subscription">
      {(summaries) =>
        summaries.length === 0 ? (
          <section class="card" role="status">
            <Empty title="Subscribed, and waiting">
              A summary comes a few seconds after the next reading or fact that matches{' '}
              <b>
                <Name text={terms.entity} length={60} />
              </b>
              .
            </Empty>
          </section>
        ) : (
          <div class="summaries">
            {summaries.map((summary) => (
              <SummaryCard key={summary.entity} summary={summary} />
            ))}
          </div>
        )
      }
    </Loaded>
  );
}

function SummaryCard({ summary }: { summary: Summary }): VNode {
  const { entity, sequence, events, facts, receivedAt } = summary;
  const note = `Summary ${count(sequence)}, of ${counted(events, 'fact')}, at ${moment(receivedAt).slice(-8)} UTC`;
  return (
    <Card title={<Term text={entity} />} note={note}>
      <dl class="pairs">
        {facts.map((fact, i) => (
          <FactRow key={i} fact={fact} entity={entity} />
        ))}
      </dl>
    </Card>
  );
}

/** A fact can also be about another entity, and have this one as its value. */
function FactRow({ fact, entity }: { fact: SummaryFact; entity: string }): VNode {
  const { subject, property, value, unit, min, max } = fact;
  const isIncoming = subject !== entity;
  return (
    <div>
      <dt>
        <Term text={property} />
        {isIncoming && ' of'}
      </dt>
      <dd>
        <Term text={isIncoming ? subject : quantity(value, unit)} />
        {min !== undefined && max !== undefined && min < max && (
          <span class="note">
            {number(min)} to {number(max)}
          </span>
        )}
      </dd>
    </div>
  );
}

/** Shows an IRI by its last part. */
function Term({ text }: { text: string }): VNode {
  const local = /^https?:\/\/\S*[/#]([^\s/#]+)$/.exec(text)?.[1];
  return local === undefined ? <Name text={text} length={200} /> : <bdi title={text}>{local}</bdi>;
}
