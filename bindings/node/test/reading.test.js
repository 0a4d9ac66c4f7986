'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { Home, key, newFolder, readTree } = require('./support/home.js');
const { exportSession, showSession, usage } = require('session-delete');

test('showSession, exportSession and usage read a home and change nothing', async () => {
  const home = new Home();
  const before = readTree(home.folder);

  const shown = await showSession('openclaw', key('a'), { ...home.options, last: 1 });
  const exported = await exportSession('openclaw', key('a'), { ...home.options, format: 'json' });
  const measured = await usage('openclaw', home.options);

  assert.deepEqual(shown.messages, [{ role: 'assistant', text: 'text of a' }]);
  assert.deepEqual(JSON.parse(exported.text).messages, shown.messages);
  assert.equal(measured.bytes, Buffer.concat(Object.values(before)).length);
  assert.deepEqual(readTree(home.folder), before);
});

test('in a bundle, the error says to mark the package external', () => {
  const bundle = path.join(newFolder(), 'main.js');
  fs.copyFileSync(require.resolve('../lib/addon.js'), bundle);
  assert.throws(() => require(bundle).loadAddon(), /Mark the package external/);
});
