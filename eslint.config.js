import { dirname, join } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/**
 * The folders of lib, from the bottom up. Each imports only from those before it, and from the loose
 * files, which import from none. cli, infra and functions use them all.
 */
const PURE = ['maths', 'config', 'model', 'engine', 'summaries'];
const LAYERS = [...PURE, 'ingest', 'publish', 'formats', 'aws', 'store', 'run', 'client'];
const OUTSIDE = ['cli', 'infra', 'functions'];

/** Resolves each path, since a folder inside a layer can have the name of another layer. */
const layers = {
  create(context) {
    const order = [...LAYERS.map((layer) => `lib/${layer}/`), ...OUTSIDE.map((name) => `${name}/`)];
    const rank = (path) =>
      order.findIndex((folder) => path.startsWith(join(import.meta.dirname, folder)));
    const check = ({ source }) => {
      if (!source?.value?.startsWith('.')) return;
      const imported = rank(join(dirname(context.filename), source.value));
      if (imported <= rank(context.filename)) return;
      const message = `${order[imported]} is above this file: see LAYERS in eslint.config.js.`;
      context.report({ node: source, message });
    };
    return {
      'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': check,
    };
  },
};

const NO_SDK = { regex: '^@aws-sdk/', message: 'Use one of the services in lib/aws.' };
const NO_BUILT_INS = { regex: '^node:', message: 'This folder is pure: no Node built-ins.' };

export default defineConfig(
  { ignores: ['dist', 'cdk.out', '.weir', 'coverage'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: ['test/**'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['lib/**'],
    ignores: ['lib/index.ts'],
    plugins: { weir: { rules: { layers } } },
    rules: { 'weir/layers': 'error' },
  },
  {
    files: ['lib/**'],
    ignores: ['lib/{aws,client,store/migration}/**', 'lib/store/stack.ts'],
    rules: { 'no-restricted-imports': ['error', { patterns: [NO_SDK] }] },
  },
  {
    files: [...PURE, 'ingest/discovery', 'ingest/payloads'].map((folder) => `lib/${folder}/**`),
    rules: {
      'no-restricted-imports': ['error', { patterns: [NO_SDK, NO_BUILT_INS] }],
      'no-restricted-globals': ['error', 'process', 'performance', 'crypto', 'setTimeout'],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random', message: 'Take a seeded generator.' },
        { object: 'Date', property: 'now', message: 'Take the time as an argument.' },
      ],
      'no-restricted-syntax': [
        'error',
        {
          selector: 'NewExpression[callee.name="Date"][arguments.length=0]',
          message: 'Take the time as an argument.',
        },
      ],
    },
  },
);
