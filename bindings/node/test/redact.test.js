'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { find, redact } = require('session-delete');
const { Home, key, readTree } = require('./support/home.js');

test('redact takes a text, several or a pattern, and keeps the conversations', async () => {
  const home = new Home({ a: {}, b: {}, c: {} });
  const before = readTree(home.folder);
  const preview = await redact('openclaw', 'text of a', { ...home.options, dryRun: true });
  assert.equal(preview.edited[0].session, key('a'));
  assert.deepEqual((await redact('openclaw', { secrets: true }, home.options)).edited, []);
  const misplaced = await redact('openclaw', { pattern: 'text of a', dryRun: true }, home.options);
  assert.equal(misplaced.reason, 'invalid-request');
  assert.deepEqual(readTree(home.folder), before);

  assert.equal((await redact('openclaw', ['text of a', 'never said'], home.options)).ok, true);
  assert.equal((await redact('openclaw', { pattern: 'text of [b]' }, home.options)).ok, true);

  assert.deepEqual(['a', 'b', 'c'].map((name) => home.holds(name)), [false, false, true]);
  assert.deepEqual(home.listed(), ['a', 'b', 'c']);
  const { matches } = await find('openclaw', 'TEXT OF', { ...home.options, ignoreCase: true });
  assert.deepEqual(matches.map(({ session }) => session), [key('c')]);
});
