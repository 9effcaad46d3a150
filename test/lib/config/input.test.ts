import { createRequire } from 'node:module';
import { configSchema } from '../../../lib/config/config.js';

// Imported as a module, its megabytes would be parsed twice.
const ts = createRequire(import.meta.url)('typescript');

const REQUIRED = 'is required';
/** For a field that the schema leaves unset, `@default - …` says in words what happens. */
const UNSET = 'stays unset';

/** Each field's path, with what the schema does when it is left out. */
function* schemaDefaults({ def }, path = ''): Generator<string> {
  for (const inner of def.options ?? [def.innerType ?? def.in ?? def.element ?? def.valueType]) {
    if (inner) yield* schemaDefaults(inner, path);
  }
  for (const [name, field] of Object.entries<{ def; safeParse }>(def.shape ?? {})) {
    const fallback = field.safeParse(undefined).success ? UNSET : REQUIRED;
    yield `${path}${name} ${JSON.stringify(field.def.defaultValue) ?? fallback}`;
    yield* schemaDefaults(field, `${path}${name}.`);
  }
}

/** Each field of `FleetInput`, with the comment that an editor shows for it. */
function documentedFields() {
  const file = 'lib/config/input/index.ts';
  const options = {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    lib: ['lib.es5.d.ts'],
    types: [],
  };
  const program = ts.createProgram([file], options);
  const checker = program.getTypeChecker();

  function* fieldsOf(type, path = '') {
    if (type.isUnion()) {
      for (const member of type.types) yield* fieldsOf(member, path);
      return;
    }
    if (checker.isTypeAssignableTo(type, checker.getStringType())) return;
    const element = type.getStringIndexType() ?? type.getNumberIndexType();
    if (element) return yield* fieldsOf(element, path);
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return;
    for (const field of type.getProperties()) {
      const tag = field.getJsDocTags().find(({ name }) => name === 'default');
      yield {
        path: path + field.name,
        help: ts.displayPartsToString(field.getDocumentationComment(checker)),
        stated: ts.displayPartsToString(tag?.text),
      };
      yield* fieldsOf(checker.getTypeOfSymbol(field), `${path}${field.name}.`);
    }
  }

  const module = checker.getSymbolAtLocation(program.getSourceFile(file));
  return [...fieldsOf(checker.getDeclaredTypeOfSymbol(module.exports.get('FleetInput')))];
}

const fields = documentedFields();

test('every prop has help', () => {
  expect(fields.filter(({ help }) => !help).map(({ path }) => path)).toEqual([]);
});

test("every prop states the schema's default", () => {
  const stated = fields.map(({ path, stated }) => {
    if (!stated) return `${path} ${REQUIRED}`;
    return `${path} ${stated.startsWith('- ') ? UNSET : JSON.stringify(JSON.parse(stated))}`;
  });
  const distinct = (lines: Iterable<string>) => [...new Set(lines)].sort();
  expect(distinct(stated)).toEqual(distinct(schemaDefaults(configSchema)));
});
