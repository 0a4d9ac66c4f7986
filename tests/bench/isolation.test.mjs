import path from 'node:path';
import { test } from 'node:test';
import { assertIsolates } from '../isolation/checks.cjs';
import '../isolation/enter.cjs';

test("the benchmark leaves the user's home behind", () => assertIsolates(path.join(import.meta.dirname, 'measure.mjs')));
