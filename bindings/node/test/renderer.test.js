'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const vm = require('node:vm');

const { forgetSessions } = require('session-delete/clawx/renderer');
require('./support/home.js');

function stateOf(...keys) {
  return {
    sessions: keys.map((key) => ({ key })),
    sessionLabels: Object.fromEntries(keys.map((key) => [key, `label of ${key}`])),
    sessionLastActivity: Object.fromEntries(keys.map((key) => [key, 1000])),
    pendingOptimisticUserMessages: new Map(keys.map((key) => [key, [`message of ${key}`]])),
    theme: 'dark',
  };
}

test('the keys leave every table of a copy', () => {
  const state = stateOf('a', 'ab', 'c');
  assert.deepEqual(forgetSessions(state, ['a', 'c', 'unknown']), stateOf('ab'));
  assert.deepEqual(state, stateOf('a', 'ab', 'c'));
});

test('one key is not taken for its letters', () => {
  assert.deepEqual(forgetSessions(stateOf('a', 'ab'), 'ab'), stateOf('a'));
});

test('an absent table stays absent, and the cache may be an object', () => {
  const state = { pendingOptimisticUserMessages: { a: [], b: [] } };
  assert.deepEqual(forgetSessions(state, new Set('a')), { pendingOptimisticUserMessages: { b: [] } });
});

test('it runs where there is no require, process or addon', () => {
  const page = { module: {} };
  vm.runInNewContext(fs.readFileSync(require.resolve('session-delete/clawx/renderer'), 'utf8'), page);
  assert.deepEqual(page.module.exports.forgetSessions(stateOf('a', 'b'), 'a').sessions, [{ key: 'b' }]);
});
