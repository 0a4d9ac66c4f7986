'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');

const { Home, key, newFolder, write } = require('./support/home.js');

const PLATFORM = `${process.platform}-${process.arch}`;

function copyWithoutAddon() {
  const folder = newFolder();
  fs.mkdirSync(path.join(folder, 'lib'));
  for (const name of fs.readdirSync(path.join(__dirname, '..', 'lib'))) {
    fs.copyFileSync(path.join(__dirname, '..', 'lib', name), path.join(folder, 'lib', name));
  }
  return folder;
}

function startDeleting(home, name) {
  const script = `
    const { parentPort, workerData: { entry, args } } = require('node:worker_threads');
    const pending = require(entry).deleteSession(...args);
    parentPort.postMessage('started');
    pending.then((reply) => parentPort.postMessage(reply));`;
  const workerData = { entry: require.resolve('session-delete'), args: ['openclaw', key(name), home.options] };
  return new Worker(script, { eval: true, workerData });
}

for (const entry of ['session-delete', 'session-delete/clawx', 'session-delete/clawx/renderer']) {
  test(`import and require give the same functions for ${entry}`, async () => {
    const imported = await import(entry);
    const required = Object.entries(require(entry));
    assert.notEqual(required.length, 0);
    for (const [name, value] of required) assert.equal(imported[name], value, name);
  });
}

test('worker threads delete, side by side and after others have ended', async () => {
  const home = new Home({ a: {}, b: {}, c: {}, d: {} });
  for (const names of [['a', 'c'], ['d']]) {
    await Promise.all(names.map((name) => once(startDeleting(home, name), 'exit')));
  }
  assert.deepEqual(home.listed(), ['b']);
});

test('a worker that is terminated in mid-call does not take the process with it', async (t) => {
  const home = new Home();
  await home.startGateway(t);
  const release = home.lock(home.index);
  const worker = startDeleting(home, 'a');
  await once(worker, 'message');

  const terminated = worker.terminate();
  release();
  await terminated;

  await once(startDeleting(home, 'a'), 'exit');
  assert.deepEqual(home.listed(), ['b']);
});

test('a missing addon fails the first call, naming the platform and the way to build it', async () => {
  const folder = copyWithoutAddon();
  const { info } = require(path.join(folder, 'lib', 'index.js'));
  await assert.rejects(info(), new RegExp(`for ${PLATFORM} is missing.*Rust.*npm pack`));

  const { createDeleter } = require(path.join(folder, 'lib', 'clawx.js'));
  const { status, body } = await createDeleter(new Home().options).remove(key('a'));
  assert.deepEqual([status, body.success, body.reason], [500, false, 'internal']);
  assert.match(body.error, /is missing/);
});

test('a damaged addon is told from a missing one', async () => {
  const folder = copyWithoutAddon();
  write(path.join(folder, 'prebuilds', `session_delete.${PLATFORM}.node`), 'not a library');
  await assert.rejects(require(path.join(folder, 'lib', 'index.js')).info(), /does not load/);
});

test("one package with two architectures' addons serves an app of either", () => {
  const built = fs.readFileSync(require('../lib/addon.js').addonPath());
  for (const [arch, other] of [['x64', 'arm64'], ['arm64', 'x64']]) {
    const [folder, home] = [copyWithoutAddon(), new Home()];
    write(path.join(folder, 'prebuilds', `session_delete.${process.platform}-${arch}.node`), built);
    write(path.join(folder, 'prebuilds', `session_delete.${process.platform}-${other}.node`), 'for the other one');
    const script = `
      Object.defineProperty(process, 'arch', { value: '${arch}' });
      require('./lib/clawx.js').createDeleter(${JSON.stringify(home.options)}).remove('${key('a')}');`;

    execFileSync(process.execPath, ['-e', script], { cwd: folder });

    assert.deepEqual(home.listed(), ['b']);
  }
});
