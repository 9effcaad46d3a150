import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import * as z from 'zod';
import { createProgram } from '../cli/program.js';
import { parseConfig } from '../lib/config/config.js';
import { configSchema } from '../lib/config/schema.js';
import * as library from '../lib/index.js';

const read = (path: string) => readFileSync(path, 'utf8');
const filesIn = (folder: string, extension: string) =>
  readdirSync(folder)
    .filter((file) => file.endsWith(extension))
    .map((file) => join(folder, file));

/** npm packs these three whatever `files` says. */
const PACKED = ['package.json', 'README.md', 'LICENSE', ...JSON.parse(read('package.json')).files];
const isPacked = (path: string) =>
  existsSync(path) && PACKED.some((entry) => `${path}/`.startsWith(`${entry}/`));

const MANUAL = ['README.md', ...filesIn('docs', '.md')];

function blocks(page: string, ...languages: string[]) {
  return [...read(page).matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .filter(([, language]) => languages.includes(language))
    .map(([, , code]) => code);
}

function anchors(page: string) {
  return [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** The lines of `text` that the command line would refuse. Nothing is run. */
async function refusedCommands(text: string) {
  const refused: string[] = [];
  const parsed = new Error('parsed');
  for (const [line, rest] of text.matchAll(
    /^(?:\$ | +)?(?:npx )?weir ((?:'[^'\n]*'|[^#|>\n])*)/gm,
  )) {
    const args = (rest.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((a) =>
      a.replace(/^["']|["']$/g, ''),
    );
    const program = createProgram().hook('preAction', () => Promise.reject(parsed));
    const outcome = await program.parseAsync(args, { from: 'user' }).catch((error) => error);
    if (outcome !== parsed) refused.push(line);
  }
  return refused;
}

describe.each([...MANUAL, 'CHANGELOG.md'])('%s', (page) => {
  // The package has no source, so name a source file in backticks and do not link to it.
  test('links only to what is in the package', () => {
    const links = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
    const broken = links.filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !isPacked(target) || (anchor && !anchors(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  test('shows only commands that the command line accepts', async () => {
    expect(await refusedCommands(blocks(page, 'sh', 'console').join(''))).toEqual([]);
  });

  test('shows only configurations that parse', () => {
    const minimal = { name: 'plant', partitions: ['north'], variables: { temperature: {} } };
    const isConfig = (json: object) => Object.keys(json).every((key) => key in configSchema.shape);
    const configs = blocks(page, 'json')
      .map((code) => JSON.parse(code))
      .filter(isConfig);
    expect(() => configs.map((config) => parseConfig({ ...minimal, ...config }))).not.toThrow();
  });

  test('takes its TypeScript from files that are compiled or run', () => {
    const squeezed = (code: string) => code.replace(/\s+/g, '');
    const sources = squeezed(
      [...filesIn('examples', '.ts'), ...filesIn('test/e2e', '.ts')].map(read).join(''),
    );
    expect(blocks(page, 'ts').filter((code) => !sources.includes(squeezed(code)))).toEqual([]);
  });
});

test('the manual names every setting', () => {
  const manual = MANUAL.map(read).join('');
  const settings = new Set<string>();
  JSON.stringify(z.toJSONSchema(configSchema, { io: 'input' }), (key, value) => {
    if (key === 'properties') Object.keys(value).forEach((name) => settings.add(name));
    return value;
  });
  expect(
    [...settings].filter(
      (name) => !new RegExp(`[\`".]${name.replace('$', '\\$')}[\`"]`).test(manual),
    ),
  ).toEqual([]);
});

test('the library exports what the manual lists', () => {
  const [, section] = read('docs/reference.md').split('## The library');
  const listed = section.match(/^- .*/gm).join('');
  const names = [...listed.matchAll(/`(\w+)`/g)].map(([, name]) => name);
  expect(names).toContain('connect');
  expect(names.filter((name) => !(name in library))).toEqual([]);
});

test.each(createProgram().commands.map((command): [string, Command] => [command.name(), command]))(
  'weir %s is in the manual, and its help has an example that parses',
  async (name, command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const examples = help.split(/^Examples?:/m)[1];
    expect(examples).toContain(`weir ${name}`);
    expect(await refusedCommands(examples)).toEqual([]);
    expect(read('docs/reference.md')).toContain(`[\`${name}\`]`);
  },
);
