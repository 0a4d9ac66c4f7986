// For every JavaScript file in the repository: npx eslint -c .eslint.config.mjs
import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', '**/dist/', '**/.venv/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['bindings/node/**/*.js'], languageOptions: { sourceType: 'commonjs' } },
  // The plugin has a browser half, and its tests evaluate code in a page.
  { files: ['bindings/dsh/**'], languageOptions: { globals: globals.browser } },
];
