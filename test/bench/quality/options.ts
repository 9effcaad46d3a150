import { Command, InvalidArgumentError, Option } from 'commander';
import { integer } from '../../../cli/options.js';
import type { Trial } from '../../support/cases/measure.js';
import { PARAMETERS, type ParameterGroups } from './parameters.js';

interface Flags {
  only?: string[];
  file: string;
  enforce: Trial['enforce'];
  vary: ParameterGroups;
  seeds?: number;
  ablate?: boolean;
}

/** A misspelt parameter is refused, because it would look like one that makes no difference. */
function parameterChanges(text: string): ParameterGroups {
  let changes: ParameterGroups;
  try {
    changes = JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('Give JSON such as {"STEP":{"reversion":0.2}}.');
  }
  const namesOf = (groups: ParameterGroups) =>
    Object.entries(groups).flatMap(([group, own]) =>
      own instanceof Object ? Object.keys(own).map((name) => `${group}.${name}`) : group,
    );
  const unknown = namesOf(changes).filter((name) => !namesOf(PARAMETERS).includes(name));
  if (unknown.length > 0)
    throw new InvalidArgumentError(`No such parameter: ${unknown.join(', ')}.`);
  return changes;
}

export function readOptions(sets: string[]) {
  const someSets = (text: string) => {
    if (text.split(',').every((set) => sets.includes(set))) return text.split(',');
    throw new InvalidArgumentError(`Give one or more of ${sets.join(',')}.`);
  };
  const command = new Command('npm run bench:quality --')
    .argument('[dir]', `has a folder for each set of data: ${sets.join(', ')}`)
    .option('--only <sets>', 'only these sets, with commas between them', someSets)
    .option('--file <part>', 'only the files or cases whose names contain this', '')
    .addOption(
      new Option('--enforce <unit>', 'how field and fleets are judged')
        .choices(['value', 'reading'])
        .default('value'),
    )
    .option('--vary <json>', 'changes to the parameters', parameterChanges, {})
    .option('--seeds <n>', "the tests' own cases under so many seeds; needs no dir", integer(1))
    .option('--ablate', 'judge by value again without each learned check in turn')
    .parse();
  return {
    root: command.args.at(0),
    ...command.opts<Flags>(),
    usage: () => command.help({ error: true }),
  };
}
