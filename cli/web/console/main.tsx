import { render, type VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Overview } from '../data.js';
import { Masthead } from '../parts/layout.js';
import { get, useLive } from './api.js';
import { DevicesView } from './devices.js';
import { Notices } from './notices.js';
import { OverviewView } from './overview.js';
import { QuarantineView } from './quarantine.js';
import { link, useRoute } from './route.js';
import { Loaded } from './states.js';
import { SummariesView } from './summaries.js';

const VIEWS = [
  { view: 'overview', title: 'Overview', Page: OverviewView },
  { view: 'devices', title: 'Devices', Page: DevicesView },
  { view: 'quarantine', title: 'Quarantine', Page: QuarantineView },
  { view: 'summaries', title: 'Summaries', Page: SummariesView },
] as const;

const RETRY_SECONDS = 3;

function Console(): VNode {
  const route = useRoute();
  const current = VIEWS.find(({ view }) => view === route.view) ?? VIEWS[0];
  const live = useLive('overview', () => get<Overview>('overview'), {
    seconds: (overview) => overview?.refreshSeconds ?? RETRY_SECONDS,
  });
  const name = live.data?.status.name ?? '';
  const state = live.error !== undefined ? 'Offline' : live.data ? 'Live' : 'Connecting';
  useEffect(() => {
    document.title = [current.title, name, 'Weir'].filter(Boolean).join(' · ');
  }, [current, name]);

  return (
    <>
      <Masthead title={name}>
        <nav aria-label="Views">
          {VIEWS.map(({ view, title }) => (
            <a
              key={view}
              href={link(view)}
              aria-current={view === current.view ? 'page' : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        <span class={`state ${state.toLowerCase()}`}>{state} · times in UTC</span>
      </Masthead>
      <main>
        <Loaded live={live} what="the stack">
          {(overview) => (
            <>
              <Notices overview={overview} />
              <current.Page overview={overview} params={route.params} />
            </>
          )}
        </Loaded>
      </main>
    </>
  );
}

render(<Console />, document.getElementById('app') as HTMLElement);
