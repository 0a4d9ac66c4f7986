'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { deleteSession, deleteSessions } = require('session-delete');
const { Home, key, readTree } = require('./support/home.js');

function assertFinished(home, reply) {
  assert.equal(reply.ok, true, reply.message);
  assert.deepEqual([home.listed(), home.holds('a'), home.holds('b')], [['b'], false, true]);
  assert.equal(fs.existsSync(path.join(home.root, '.session-delete')), false);
}

test('the gateway deletes first, and the library removes what it leaves', async (t) => {
  const home = new Home();
  await home.startGateway(t);
  const calls = [];
  async function rpc(method, params) {
    await new Promise(setImmediate);
    calls.push([method, params.key, home.holds('a')]);
    home.deleteAsGateway('a');
  }

  assertFinished(home, await deleteSession('openclaw', key('a'), { ...home.options, rpc }));
  assert.deepEqual(calls, [['sessions.delete', key('a'), true]]);
});

const FAULTS = {
  throws() {
    throw new Error('not connected');
  },
  rejects: () => Promise.reject(new Error('refused')),
  hangs: () => new Promise(() => {}),
  'rejects too late': () => new Promise((_, reject) => setTimeout(reject, 100, new Error('timed out'))),
};

for (const [name, fault] of Object.entries(FAULTS)) {
  test(`an rpc that ${name} stops neither the other calls nor the finish`, async (t) => {
    const home = new Home({ a: {}, b: {}, c: {} });
    await home.startGateway(t);
    const rpc = t.mock.fn(fault);
    const options = { ...home.options, rpc, rpcTimeoutMs: 50 };

    assertFinished(home, await deleteSessions('openclaw', [key('a'), key('c')], options));
    assert.equal(rpc.mock.callCount(), 2);
  });
}

test('a refused session in a batch does not keep the others from the gateway', async (t) => {
  const home = new Home();
  await home.startGateway(t);
  const rpc = t.mock.fn(() => home.deleteAsGateway('a'));

  const { results } = await deleteSessions('openclaw', [key('none'), key('a')], { ...home.options, rpc });

  assert.equal(results[0].reason, 'unknown');
  assertFinished(home, results[1]);
  assert.equal(rpc.mock.callCount(), 1);
});

test('rpc is not called without a gateway, in a dry run, or for a refusal', async (t) => {
  const rpc = t.mock.fn();
  const stopped = new Home();
  assertFinished(stopped, await deleteSession('openclaw', key('a'), { ...stopped.options, rpc }));

  const home = new Home();
  await home.startGateway(t);
  home.lock(home.transcriptOf('b'));
  const before = readTree(home.folder);
  assert.equal((await deleteSession('openclaw', key('a'), { ...home.options, rpc, dryRun: true })).ok, true);
  assert.equal((await deleteSession('openclaw', key('b'), { ...home.options, rpc })).reason, 'active');

  assert.deepEqual(readTree(home.folder), before);
  assert.equal(rpc.mock.callCount(), 0);
});

test('the afterCalls are made once the conversation is gone', async (t) => {
  const home = new Home({ a: { deliveryContext: { channel: 'telegram', to: 'telegram:42' } }, b: {} });
  fs.writeFileSync(`${home.index}.telegram-messages.json`, '{"key": "default:42:1", "node": {}}\n');
  await home.startGateway(t);
  const calls = [];
  const rpc = (method) => calls.push([method, home.holds('a')]);

  assertFinished(home, await deleteSession('openclaw', key('a'), { ...home.options, rpc }));
  assert.deepEqual(calls, [
    ['sessions.delete', true],
    ['chat.send', false],
    ['agent.wait', false],
  ]);
});
