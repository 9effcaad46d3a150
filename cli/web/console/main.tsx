import { QueryClientProvider } from '@tanstack/preact-query';
import { render, type FunctionComponent, type VNode } from 'preact';
import { LocationProvider, useLocation } from 'preact-iso/router';
import { useEffect, useState } from 'preact/hooks';
import { SECOND } from '../../../lib/time.js';
import type { Overview } from '../data.js';
import { Select } from '../parts/controls.js';
import { Masthead } from '../parts/layout.js';
import { link } from './address.js';
import { DevicesView } from './devices.js';
import { ControlHost } from './health/ask.js';
import { HealthView } from './health/fleet.js';
import { IncidentView } from './health/incident.js';
import { OverviewContext, queries, useLive, type Live } from './live.js';
import { Notices } from './notices.js';
import { OverviewView } from './overview.js';
import { QuarantineView } from './quarantine.js';
import { ReviewView } from './review/view.js';
import { Loaded } from './states.js';
import { SummariesView } from './summaries.js';

/** A view is at its title in lower case. One that is `under` another is reached from there, and has no tab. */
const VIEWS: { title: string; Page: FunctionComponent; under?: string }[] = [
  { title: 'Health', Page: HealthView },
  { title: 'Incident', Page: IncidentView, under: 'Health' },
  { title: 'Overview', Page: OverviewView },
  { title: 'Devices', Page: DevicesView },
  { title: 'Review', Page: ReviewView },
  { title: 'Quarantine', Page: QuarantineView },
  { title: 'Summaries', Page: SummariesView },
];

function Console(): VNode {
  const { path, query, route } = useLocation();
  const view = VIEWS.find(({ title }) => path === `/${title.toLowerCase()}`) ?? VIEWS[0];
  const tab = view.under ?? view.title;
  const live = useLive<Overview>('overview', {}, { seconds: (data) => data?.refreshSeconds });
  const { name = '', type = '' } = live.data?.status ?? {};
  const types = live.data?.types.map((other) => [other, other] as const) ?? [];
  const switchType = (to: string): void => route(link(tab.toLowerCase(), { type: to }));
  const state = stateOf(live);
  const age = useAge(live);
  useEffect(() => {
    document.title = [view.title, name, 'Weir'].filter(Boolean).join(' · ');
  }, [view, name]);
  useEffect(() => void scrollTo(0, 0), [view, query.device]);

  const tabs = VIEWS.filter(({ under }) => !under).map(({ title }) => (
    <a href={link(title.toLowerCase())} aria-current={title === tab ? 'page' : undefined}>
      {title}
    </a>
  ));
  return (
    <ControlHost>
      <Masthead title={name}>
        <nav aria-label="Views">{tabs}</nav>
        {types.length > 1 && tab !== 'Health' && (
          <Select label="Type" value={type} choices={types} onChange={switchType} />
        )}
        <span class={`state ${state.toLowerCase()}`}>{state} · times in UTC</span>
      </Masthead>
      <main class={age === null ? undefined : 'old'}>
        <Loaded live={live} what="the stack">
          {(overview) => (
            <OverviewContext.Provider value={aged(overview, age ?? 0)}>
              <Notices />
              <view.Page key={type} />
            </OverviewContext.Provider>
          )}
        </Loaded>
      </main>
    </ControlHost>
  );
}

function stateOf({ data, error, isOverdue }: Live<Overview>): string {
  if (error !== undefined) return 'Offline';
  if (!data) return 'Connecting';
  return isOverdue ? 'Waiting' : 'Live';
}

/** For how many seconds an answer has stood, counting on while it is old. Null while it is fresh. */
function useAge({ at, error, isOverdue }: Live<unknown>): number | null {
  const isOld = at > 0 && (error !== undefined || isOverdue);
  const [, setTick] = useState(0);
  useEffect(() => {
    if (!isOld) return;
    const timer = setInterval(() => setTick(Date.now()), SECOND);
    return () => clearInterval(timer);
  }, [isOld]);
  return isOld ? (Date.now() - at) / SECOND : null;
}

/** The snapshot goes on ageing while the stack is silent. */
function aged(overview: Overview, seconds: number): Overview {
  const { status } = overview;
  if (!status.snapshot) return overview;
  const snapshot = { ...status.snapshot, ageSeconds: status.snapshot.ageSeconds + seconds };
  return { ...overview, status: { ...status, snapshot } };
}

const app = <QueryClientProvider client={queries} children={<Console />} />;
render(<LocationProvider children={app} />, document.getElementById('app') as HTMLElement);
