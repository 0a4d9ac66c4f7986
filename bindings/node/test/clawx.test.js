'use strict';

const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');

const { createDeleter } = require('session-delete/clawx');
const { Home, key, newFolder, readTree, transcript, write } = require('./support/home.js');

const JSON_TYPE = { 'content-type': 'application/json' };
const bodyFor = (sessionKey) => JSON.stringify({ sessionKey });

/** Mounts a handler on a loopback server, and returns a function that posts to it. */
async function serve(t, handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const { port } = server.address();

  async function post(body, init = {}) {
    const url = `http://127.0.0.1:${port}/api/sessions/delete`;
    const response = await fetch(url, { method: 'POST', headers: JSON_TYPE, body, duplex: 'half', ...init });
    assert.match(response.headers.get('content-type'), /^application\/json/);
    return { status: response.status, body: await response.json() };
  }
  return { post, port };
}

/** Adds up tokens from the files that ClawX's dashboard reads. */
function dashboardTokens(home) {
  const counted = fs.readdirSync(home.sessions).filter((name) => /\.jsonl(\.reset\..*)?$/.test(name));
  const lines = counted.flatMap((name) => fs.readFileSync(path.join(home.sessions, name), 'utf8').trim().split('\n'));
  return lines.reduce((sum, line) => sum + (JSON.parse(line).message?.usage.totalTokens ?? 0), 0);
}

test('remove gives the status, the body and the whole reply', async () => {
  const home = new Home({ a: {}, b: {}, 'subagent:child': { spawnedBy: key('a') } });
  const { status, body, reply } = await createDeleter(home.options).remove(key('a'));
  assert.deepEqual([status, body], [200, { success: true }]);
  assert.deepEqual(reply.results[0].descendants, [key('subagent:child')]);
  assert.deepEqual(home.listed(), ['b']);
});

test('ipc gives the body, and takes one key only', async () => {
  const home = new Home();
  const { ipc } = createDeleter(home.options);
  for (const slip of [undefined, null, 7, [key('a')], { sessionKey: key('a') }]) {
    assert.equal((await ipc({}, slip)).reason, 'invalid-request');
  }
  assert.deepEqual(await ipc({}, key('a')), { success: true });

  const { error, ...rest } = await ipc({}, key('a'));
  assert.deepEqual(rest, { success: false, reason: 'unknown' });
  assert.match(error, /\w/);
  assert.deepEqual(home.listed(), ['b']);
});

test('a mistaken option is an error at start-up', () => {
  const { root } = new Home();
  for (const options of [root, null, { rooot: root }, { root, dryRun: true }]) {
    assert.throws(() => createDeleter(options), TypeError);
  }
});

test('a deleted conversation no longer counts on the dashboard', async () => {
  const home = new Home();
  write(path.join(home.sessions, 'id-a.deleted.jsonl'), transcript('a'));
  write(path.join(home.sessions, 'id-a.jsonl.reset.2026-01-31T09-05-00.123Z'), transcript('a'));
  assert.equal(dashboardTokens(home), 400);
  await createDeleter(home.options).remove(key('a'));
  assert.equal(dashboardTokens(home), 100);
});

test('with rpc, a chat that is still answering is stopped and deleted', async (t) => {
  const home = new Home();
  await home.startGateway(t);
  const stopRun = home.lock(home.transcriptOf('a'));
  function rpc() {
    stopRun();
    home.deleteAsGateway('a');
  }
  assert.deepEqual(await createDeleter({ ...home.options, rpc }).ipc({}, key('a')), { success: true });
  assert.deepEqual([home.listed(), home.holds('a')], [['b'], false]);
});

test('a chat that the gateway failed to stop is not reported as deleted', async (t) => {
  const home = new Home();
  await home.startGateway(t);
  home.lock(home.transcriptOf('a'));
  const rpc = () => Promise.reject(new Error('not connected'));
  const { status, body } = await createDeleter({ ...home.options, rpc }).remove(key('a'));
  assert.deepEqual([status, body.reason, home.holds('a')], [409, 'active', true]);
});

test('http answers each outcome with its status', async (t) => {
  const outside = path.join(newFolder(), 'outside.jsonl');
  write(outside, transcript('outside'));
  const home = new Home({ a: {}, b: {}, running: {}, outside: { sessionFile: outside } });
  await home.startGateway(t);
  home.lock(home.transcriptOf('running'));
  const { post } = await serve(t, createDeleter(home.options).http);
  async function refusal(sessionKey) {
    const { status, body } = await post(bodyFor(sessionKey));
    assert.deepEqual(Object.keys(body), ['success', 'error', 'reason']);
    return [status, body.reason];
  }

  assert.deepEqual(await post(bodyFor(key('a'))), { status: 200, body: { success: true } });
  assert.deepEqual(await refusal(key('a')), [404, 'unknown']);
  assert.deepEqual(await refusal('agent:../main:b'), [400, 'invalid-id']);
  assert.deepEqual(await refusal(key('outside')), [400, 'out-of-scope']);
  assert.deepEqual(await refusal(key('running')), [409, 'active']);
  const release = home.lock(home.index);
  assert.deepEqual(await refusal(key('b')), [409, 'busy']);
  release();
  assert.deepEqual(home.listed(), ['b', 'running', 'outside']);

  write(home.index, '{"agent:');
  assert.deepEqual(await refusal(key('b')), [500, 'unreadable-store']);
  assert.ok(home.holds('b') && fs.existsSync(outside));
});

test('http takes a charset, another letter case and a BOM', async (t) => {
  const home = new Home();
  const { post } = await serve(t, createDeleter(home.options).http);
  const headers = { 'content-type': 'Application/JSON ; charset=UTF-8' };
  assert.equal((await post(`\ufeff${bodyFor(key('a'))}\r\n`, { headers })).status, 200);
  assert.deepEqual(home.listed(), ['b']);
});

test('http refuses a bad request, names the cause and deletes nothing', async (t) => {
  const home = new Home();
  const before = readTree(home.folder);
  const { post } = await serve(t, createDeleter(home.options).http);
  const good = bodyFor(key('a'));
  const padded = good + ' '.repeat(4 << 20);
  const requests = [
    [/Content-Type/, good, { headers: { 'content-type': 'text/plain;application/json' } }],
    [/Content-Type/, good, { headers: { 'content-type': 'application/x-www-form-urlencoded' } }],
    [/Content-Type/, Buffer.from(good), { headers: {} }],
    [/POST/, undefined, { method: 'OPTIONS' }],
    [/limit of 65536 bytes/, padded],
    [/limit of 65536 bytes/, new Blob([padded]).stream()],
    [/JSON/, ''],
    [/JSON/, '{'],
    [/utf-8/, Buffer.from(bodyFor(key('é')), 'latin1')],
    [/sessionKey/, 'null'],
    [/sessionKey/, bodyFor([key('a')])],
    [/no other field/, JSON.stringify({ sessionKey: key('a'), dryRun: true })],
  ];

  for (const [cause, ...request] of requests) {
    const { status, body } = await post(...request);
    assert.deepEqual([status, body.success, body.reason], [400, false, 'invalid-request']);
    assert.match(body.error, cause);
  }
  assert.deepEqual(readTree(home.folder), before);
});

test('http says so when the server has read the body', async (t) => {
  const deleter = createDeleter(new Home().options);
  const { post } = await serve(t, (request, response) => text(request).then(() => deleter.http(request, response)));
  assert.match((await post(bodyFor(key('a')))).body.error, /already read/);
});

test('http deletes nothing for a client that leaves in mid-body', async (t) => {
  const home = new Home();
  const deleter = createDeleter(home.options);
  let handled;
  const { port } = await serve(t, (request, response) => {
    handled = deleter.http(request, response);
  });

  const headers = 'POST / HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: 999\r\n\r\n';
  await once(net.connect(port, '127.0.0.1').end(headers + bodyFor(key('a'))).resume(), 'close');

  assert.ok(handled);
  await handled;
  assert.deepEqual(home.listed(), ['a', 'b']);
});
