import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { allRules } from '../lib/aws/rules.js';
import { tagNames, type WeirConfig } from '../lib/config/config.js';
import { FEED_LEVELS, feedTemplate } from '../lib/config/feed-topic.js';
import { topics } from '../lib/names.js';
import { filterOf, levelNames, overlap } from '../lib/topic-filter.js';
import { grantPublish } from './publish.js';

/** Lets the store publish under the feed's template, if there is a feed. */
export function grantFeed(store: LambdaFunction, config: WeirConfig): void {
  if (!config.feed) return;
  const pattern = filterOf(feedTemplate(config.name, config.feed)).replaceAll('+', '*');
  grantPublish(store, config, pattern, "Each stands for a name in the feed's topic template.");
}

/** A name in braces can be any text, so a template is checked as if each were a wildcard. */
export function* feedProblems(config: WeirConfig): Generator<string> {
  const { name, feed, deviceTypes, deployment } = config;
  if (!feed) return;
  if (!deployment.iotRules) yield 'feed: needs IoT Core, which deployment.iotRules turns off';

  const template = feedTemplate(name, feed);
  const published = filterOf(template);
  const heard = allRules(config).find(({ filter }) => overlap(published, filter));
  if (heard) {
    yield `feed.topic: Weir listens on ${heard.filter}, so it would take ${template} in again, without end`;
  }
  const summaries = `${topics.summaries(name, '+')}/#`;
  if (overlap(published, summaries))
    yield `feed.topic: overlaps ${summaries}, which is in use already`;

  const known = new Set([...FEED_LEVELS, ...deviceTypes.flatMap(tagNames)]);
  for (const level of levelNames(template)) {
    if (level === undefined || known.has(level)) continue;
    yield `feed.topic: {${level}} is not one of ${[...known].join(', ')}`;
  }
}
