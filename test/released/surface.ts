/**
 * What users' scripts, devices and deployments depend on, as lines of text. A later build must have
 * every line of the released one, and may have more.
 */
import { run } from '../support/program.js';

/** Has names that must be shortened, a fleet's own topic, and destinations of both types. */
export const CONFIG = {
  name: 'north_plant',
  partitions: ['north', 'floor 1', { name: 'Süd', topic: 'tele/+/SENSOR' }],
  variables: { temperature: { unit: '°C' } },
  summaries: { destinations: { archive: { type: 'sqs' }, pager: { type: 'sns' } } },
};

/** Every command, alias, flag and choice that `--help` shows, from `words` down. */
export async function commandLines(bin: string, words: string[] = []): Promise<string[]> {
  const help = await run([process.execPath, bin, ...words, '--help']);
  const command = ['weir', ...words].join(' ');
  // An entry is indented by two spaces, and the rest of its description by more.
  const entries = help
    .split(/^(?:Global Options|Examples?):\n(?: .*\n)*/m)
    .join('')
    .replace(/\n {3,}/g, ' ')
    .match(/(?<=^ {2})\S.*/gm);

  const lines = [];
  for (const entry of entries) {
    const [term] = entry.split('  ');
    if (term.startsWith('-')) {
      const choices = /choices: ((?:"[^"]*",? ?)+)/.exec(entry)?.[1].match(/[\w-]+/g) ?? [];
      const value = term.includes('<') ? ' VALUE' : '';
      for (const flag of term.match(/(?<!\S)--?[\w-]+/g)) {
        lines.push(`${command} ${flag}${value}`, ...choices.map((c) => `${command} ${flag} ${c}`));
      }
    } else if (isSubcommand(help, term)) {
      const names = term.split(' ')[0].split('|');
      lines.push(...names.map((name) => `${command} ${name}`));
      if (names[0] !== 'help') lines.push(...(await commandLines(bin, [...words, names[0]])));
    }
  }
  return lines;
}

function isSubcommand(help: string, term: string) {
  const [usage] = help.split('\n');
  const [argumentList = ''] = /^Arguments:\n(?: .*\n)*/m.exec(help) ?? [];
  return usage.includes('[command]') && !argumentList.includes(`\n  ${term} `);
}

/**
 * The properties that CloudFormation cannot change in place, for each resource that holds data or
 * has a name that users know. A new logical id replaces the resource too.
 */
const REPLACED_BY = {
  'AWS::CloudFormation::Stack': [],
  'AWS::DynamoDB::Table': [
    'TableName',
    'KeySchema',
    'LocalSecondaryIndexes',
    'ImportSourceSpecification',
  ],
  'AWS::IoT::Policy': ['PolicyName'],
  'AWS::IoT::TopicRule': ['RuleName'],
  'AWS::Logs::LogGroup': ['LogGroupName'],
  'AWS::SNS::Topic': ['TopicName', 'FifoTopic'],
  'AWS::SQS::Queue': ['QueueName', 'FifoQueue'],
};

/** Outputs that only Weir's commands read. The upgrade test covers their released values. */
const PRIVATE_OUTPUTS = /^Weir(Config|Format)/;

/** @param deployment A template with its nested stacks, resolved as CloudFormation would. */
export function templateLines({ resources, outputs }) {
  const ofType = (type: string) =>
    resources.filter((resource) => resource.type === type).map(({ properties }) => properties);
  return {
    resources: resources
      .filter(({ type }) => type in REPLACED_BY)
      .flatMap(({ id, type, properties }) => {
        const fixed = REPLACED_BY[type].map((name) => [name, properties[name]]);
        const keys = properties.AttributeDefinitions ?? [];
        return [
          `${type} ${id} ${JSON.stringify(Object.fromEntries(fixed))}`,
          ...keys.map((key) => `${type} ${id} ${key.AttributeName} is ${key.AttributeType}`),
        ];
      }),
    rules: ofType('AWS::IoT::TopicRule').map(({ RuleName, TopicRulePayload: { Sql, Actions } }) => {
      const queue = Actions[0].Sqs.QueueUrl.split('/').at(-1);
      return `${RuleName} takes ${/FROM ('.*?')/.exec(Sql)[1]} to ${queue}`;
    }),
    policies: ofType('AWS::IoT::Policy').flatMap(({ PolicyName, PolicyDocument }) =>
      PolicyDocument.Statement.flatMap(({ Effect, Action, Resource }) =>
        [Action]
          .flat()
          .flatMap((action) =>
            [Resource].flat().map((arn) => `${PolicyName} ${Effect} ${action} ${arn}`),
          ),
      ),
    ),
    outputs: Object.entries<string>(outputs).flatMap(([key, value]) =>
      PRIVATE_OUTPUTS.test(key) ? [key] : value.split(' ').map((word) => `${key} ${word}`),
    ),
  };
}
