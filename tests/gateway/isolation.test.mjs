import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertEachTestLoads, assertLeadsInto } from '../isolation/checks.cjs';
import { home, tempDir } from './rig/home.mjs';

test('every variable leads into the throwaway home', () => assertLeadsInto(home, tempDir));

test('every test file is isolated', () => assertEachTestLoads(import.meta.dirname, /'\.\/rig\/home\.mjs'/));

test('the rig refuses any other home', () => {
  const env = { ...process.env, HOME: join(home, 'another') };
  const { status, stderr } = spawnSync(process.execPath, [join(import.meta.dirname, 'rig/home.mjs')], { env });
  assert.equal(status, 1);
  assert.match(stderr.toString(), /Error: start this through/);
});
