import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces, userInfo } from 'node:os';
import { test } from 'node:test';
import { newMarker } from '../gateway/rig/model.mjs';
import { assertEachTestLoads, assertLeadsInto } from '../isolation/checks.cjs';
import { home } from './rig/home.mjs';
import { filesHolding } from './rig/scan.mjs';

test('every variable leads into the throwaway home', () => assertLeadsInto(home, '/tmp'));

test('so does the user database', () => assert.equal(userInfo().homedir, home));

test('loopback is the only network', () => assert.deepEqual(Object.keys(networkInterfaces()), ['lo']));

test('every test file is isolated', () => assertEachTestLoads(import.meta.dirname, /'\.\/rig\/(home|codex|claude-code|opencode|gemini-cli)\.mjs'/));

test('the scan sees a file beside the home', () => {
  const marker = newMarker();
  writeFileSync('/tmp/beside', marker);
  assert.deepEqual(filesHolding(marker), ['/tmp/beside']);
  rmSync('/tmp/beside');
});
