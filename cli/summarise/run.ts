import { once } from 'node:events';
import { readConfigFile } from '../../lib/ingest/config-file.js';
import type { SummariesConfig } from '../../lib/config/summaries.js';
import { parseSummaries } from '../../test/support/summaries-config.js';
import { messageOf, UsageError, WeirError } from '../../lib/errors.js';
import { parseSubscription } from '../../lib/summaries/request.js';
import { recording, SummaryEngine, type Notification } from '../../lib/summaries/index.js';
import { openText } from '../../lib/ingest/files/read/input/text.js';
import { count, counted, endProgress, note, progress } from '../terminal.js';
import { factBatches } from './fact-file.js';
import { formatSummary } from './format.js';
import { resolveNames } from './names.js';
import { FILE_WINDOW, termsOf, type TermFlags } from './terms.js';

const PROBLEMS_SHOWN = 10;

interface Flags extends TermFlags {
  readonly entity?: readonly string[];
  readonly encoding?: string;
  readonly json?: boolean;
}

/** Runs the subscriptions over a file of facts, and prints each notification as its window closes. */
export async function summariseFile(path: string, flags: Flags): Promise<void> {
  const { encoding, json } = flags;
  const config = flags.config === undefined ? undefined : readConfigFile(flags.config).config;
  const summaries = withFlags(config?.weir.summaries ?? parseSummaries({}), flags);
  const now = Date.now();
  const file = await openText(path, { encoding, onNote: note });
  const batches = await factBatches(file, config?.weir.payload, now);
  const isPipe = file.progress() === null;
  const engine = new SummaryEngine(isPipe ? summaries : await resolveNames(summaries, batches));

  const answered = new Set<string>();
  const emit = async (notifications: readonly Notification[]): Promise<void> => {
    for (const notification of notifications) {
      answered.add(`${notification.subscriber}/${notification.subscription}`);
      const text = json ? JSON.stringify(notification) : `${formatSummary(notification)}\n`;
      endProgress();
      if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
    }
  };

  const date = recording(now);
  let facts = 0;
  let skipped = 0;
  for await (const batch of batches('final')) {
    const closed: Notification[] = [];
    for (const input of batch) {
      if ('subject' in input) {
        facts++;
        closed.push(...engine.publish(date(input)));
      } else if (skipped++ < PROBLEMS_SHOWN) {
        note(`${file.name}, ${input.where}: ${input.detail}`);
      }
    }
    await emit(closed);
    progress(counted(facts, 'fact'));
  }
  await emit(engine.closeAll());

  if (facts === 0) throw new WeirError(`${file.name} holds no facts that can be read.`);
  if (skipped > 0) note(`Facts read: ${count(facts)}. Passed over: ${count(skipped)}.`);
  for (const { subscriber, id, entity } of summaries.subscriptions) {
    if (!answered.has(`${subscriber}/${id}`)) note(`No fact is about ${entity}.`);
  }
}

/** A configuration lends its vocabulary, and its subscriptions too unless the flags make others. */
function withFlags(settings: SummariesConfig, flags: Flags): SummariesConfig {
  const terms = termsOf(flags);
  const makesOthers = flags.entity !== undefined || Object.keys(terms).length > 0;
  if (!makesOthers && settings.subscriptions.length > 0) return settings;

  const entities = new Set((flags.entity ?? ['*']).map((entity) => entity.trim()));
  try {
    const subscriptions = [...entities].map((entity) =>
      parseSubscription({ subscriber: 'file', entity, windowSize: FILE_WINDOW, ...terms }, 0),
    );
    return { ...settings, subscriptions };
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}
