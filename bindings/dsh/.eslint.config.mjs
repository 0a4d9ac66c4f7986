// The repository's rules, extended to JSX.
import repository from '../../.eslint.config.mjs';
import globals from 'globals';

export default [
  ...repository,
  { languageOptions: { globals: globals.browser } },
  {
    files: ['**/*.jsx'],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    // ESLint does not count a use in JSX. tsc does, and reports unused names.
    rules: { 'no-unused-vars': 'off' },
  },
];
