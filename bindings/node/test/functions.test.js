'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { pathToFileURL } = require('node:url');
const { runInNewContext } = require('node:vm');

const { call, deleteSession, deleteSessions, find, info, listSessions, sweep } = require('session-delete');
const { version } = require('session-delete/package.json');
const { Home, defaultHome, key, readTree } = require('./support/home.js');

test('deleteSession deletes one conversation, and a dry run none', async () => {
  const home = new Home();
  const before = readTree(home.folder);

  const preview = await deleteSession('openclaw', key('a'), { ...home.options, dryRun: true });
  assert.equal(preview.ok, true, preview.message);
  assert.deepEqual(readTree(home.folder), before);

  const reply = await deleteSession('openclaw', key('a'), home.options);
  assert.equal(preview.results[0].erased, false);
  assert.deepEqual(reply, { ...preview, dryRun: false, results: [{ ...preview.results[0], erased: true }] });
  assert.deepEqual([home.listed(), home.holds('a'), home.holds('b')], [['b'], false, true]);
});

test('deleteSessions answers for each, in order', async () => {
  const home = new Home();
  const { results } = await deleteSessions('openclaw', [key('b'), key('none'), key('a')], home.options);
  assert.deepEqual(results.map((result) => result.reason ?? 'ok'), ['ok', 'unknown', 'ok']);
  assert.deepEqual(home.listed(), []);
});

test('list, find, sweep and info', async () => {
  const home = new Home({ a: { updatedAt: 3000 }, b: { updatedAt: 2000 }, old: {} });
  home.deleteAsGateway('old');

  const { sessions } = await listSessions('openclaw', home.options);
  assert.deepEqual(sessions.map((row) => row.session), [key('a'), key('b')]);

  const { matches } = await find('openclaw', 'text of a', home.options);
  assert.deepEqual(matches, [{ path: home.transcriptOf('a'), session: key('a') }]);

  assert.equal((await sweep('openclaw', home.options)).ok, true);
  assert.deepEqual([home.holds('old'), home.holds('a')], [false, true]);

  const { knownHosts, ...rest } = await info();
  assert.deepEqual(rest, { ok: true, version, hosts: [{ host: 'openclaw', root: defaultHome.root }] });
  assert.ok(knownHosts?.includes('dsh'));
});

test('call takes JSON text too', async () => {
  const home = new Home();
  await call(JSON.stringify({ host: 'openclaw', sessions: [key('a')], ...home.options }));
  assert.deepEqual(home.listed(), ['b']);
});

test('a slip is refused, and does not select the default home', async () => {
  const { root } = new Home();
  const circular = {};
  circular.root = circular;
  const slips = [
    ...[true, null, root, pathToFileURL(root), Promise.resolve({ root }), new Map([['root', root]]), [root]],
    ...[Object.create({ root }), Object.defineProperty({}, 'root', { value: root })],
    ...[{ root: null }, { root: '' }, { root: '.openclaw' }, { root: () => root }, { rooot: root }, circular],
    ...[{ dryrun: true }, { dryRun: 'true' }, { ifIdleSince: NaN }, { ifIdleSince: 1n }],
    ...[{ sessions: [key('b')] }, { host: 'dsh' }, { op: 'sweep' }],
    ...[{ rpc: 'gateway' }, { rpc() {}, rpcTimeoutMs: 0 }],
  ];
  const before = readTree(defaultHome.folder);

  for (const [at, options] of slips.entries()) {
    const reply = await deleteSession('openclaw', key('a'), options);
    assert.deepEqual([reply.ok, reply.reason, reply.results], [false, 'invalid-request', []], `slip ${at}`);
  }
  for (const session of [undefined, null, 7, [key('a')], `${key('a')}\ud800`]) {
    assert.equal((await deleteSession('openclaw', session)).reason, 'invalid-request');
  }
  for (const request of [undefined, null, 7, '', '{', [], () => {}]) {
    assert.equal((await call(request)).reason, 'invalid-request');
  }
  assert.deepEqual((await listSessions('openclaw', true)).sessions, []);
  assert.deepEqual(readTree(defaultHome.folder), before);

  // Without a slip, the same call does reach that home.
  assert.equal((await deleteSession('openclaw', key('a'))).ok, true);
  assert.deepEqual(defaultHome.listed(), ['b']);
});

test('the event loop runs during a call', async (t) => {
  const home = new Home();
  await home.startGateway(t);
  const release = home.lock(home.index);

  const pending = deleteSession('openclaw', key('a'), home.options);
  await sleep(200);
  assert.ok(fs.existsSync(home.transcriptOf('a')), 'the call did not wait for the lock');
  release();

  assert.equal((await pending).ok, true);
  assert.deepEqual(home.listed(), ['b']);
});

test('calls at once lose no deletion', async () => {
  const names = Array.from({ length: 16 }, (_, n) => `s${n}`);
  const home = new Home(Object.fromEntries([...names, 'b'].map((name) => [name, {}])));
  const replies = await Promise.all(names.map((name) => deleteSession('openclaw', key(name), home.options)));
  assert.deepEqual(replies.filter((reply) => !reply.ok), []);
  assert.deepEqual(home.listed(), ['b']);
});

test('an inherited dryRun is refused, and an object of another context is taken', async () => {
  const home = new Home();
  const before = readTree(home.folder);
  const fields = { host: 'openclaw', ...home.options, sessions: [key('a')] };

  assert.equal((await call(Object.assign(Object.create({ dryRun: true }), fields))).reason, 'invalid-request');
  assert.equal((await call(Object.assign(runInNewContext('({ dryRun: true })'), fields))).ok, true);
  assert.deepEqual(readTree(home.folder), before);
});

test('listSessions selects by channel and peer, and spares the newest', async () => {
  const home = new Home();
  const names = ['slack:direct:42', 'telegram:direct:420', 'telegram:direct:42'];
  const entries = names.map((name, at) => [key(name), { sessionId: `id-${at}`, updatedAt: 1000 + at }]);
  fs.writeFileSync(home.index, JSON.stringify(Object.fromEntries(entries)));
  const listed = async (filter) =>
    (await listSessions('openclaw', { ...home.options, ...filter })).sessions.map((row) => [row.channel, row.peer]);

  assert.deepEqual(await listed({ channel: 'telegram', peer: '42' }), [['telegram', '42']]);
  assert.deepEqual(await listed({ keepLast: 2 }), [['slack', '42']]);
});
