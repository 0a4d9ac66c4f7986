import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { assertEachTestLoads, assertIsolates } from '../../../tests/isolation/checks.cjs';
import '../../../tests/isolation/enter.cjs';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

test("the tests leave the user's home behind", () => assertIsolates(here('support/fake-host.js')));

test('every test file is isolated', () => assertEachTestLoads(here('.'), /\/(fake-host\.js|isolation\/enter\.cjs)';/));
