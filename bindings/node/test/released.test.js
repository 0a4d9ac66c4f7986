// Runs the callers that were written for release 0.1.0.
'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { Home, key } = require('./support/home.js');

test('a program written for 0.1.0 deletes', async (t) => {
  const { useLibrary } = await import('./released/library.mjs');
  const home = new Home({ a: {}, 'subagent:child': { spawnedBy: key('a') }, b: {}, c: {}, kept: {} });
  await useLibrary(home.options, () => home.startGateway(t));
  assert.deepEqual(home.listed(), ['kept']);
  assert.deepEqual(['a', 'subagent:child', 'b', 'c', 'kept'].filter((name) => home.holds(name)), ['kept']);
});

test('a ClawX that took the drop-in of 0.1.0 deletes', async () => {
  const { useDropIn } = await import('./released/clawx.mjs');
  const home = new Home({ a: {}, b: {}, c: {}, kept: {} });
  await useDropIn(home.options);
  assert.deepEqual(home.listed(), ['kept']);
  assert.deepEqual(['a', 'b', 'c', 'kept'].filter((name) => home.holds(name)), ['kept']);
});
