import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SOURCES = ['cli', 'functions', 'infra', 'lib', 'scripts'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => join(folder, file)),
);

/** Imports of types count too: a reader has to follow them just the same. */
function importsOf(file: string) {
  const paths = readFileSync(file, 'utf8').matchAll(/(?:from |import[ (])'(\.[^']*)\.js'/g);
  return [...paths].flatMap(([, path]) =>
    ['.ts', '.tsx']
      .map((end) => join(dirname(file), path + end))
      .filter((f) => SOURCES.includes(f)),
  );
}

test('no file imports itself, however indirectly', () => {
  const cycles: string[] = [];
  const visited = new Set<string>();
  function visit(file: string, trail: string[]) {
    if (trail.includes(file)) cycles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const imported of importsOf(file)) visit(imported, [...trail, file]);
  }
  for (const file of SOURCES) visit(file, []);
  expect(cycles).toEqual([]);
});
