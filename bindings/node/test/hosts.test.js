// The options that Codex and Claude Code bring: `backendRoots`, `project` and `allHosts`.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { deleteSession, deleteSessions, info, listSessions, sweep } = require('session-delete');
const { createDeleter } = require('session-delete/clawx');
const { Home, defaultHome, key, readTree, write } = require('./support/home.js');

const COPY = '3f6b2a90-41c7-4e58-9a0d-7c15e2b84f01';
const OTHER = 'c81d5e24-90ab-4f36-b7e2-0d4a6c193f02';
const ONLY_OTHER = [`projects/-other/${OTHER}.jsonl`];

/** Gives a home's user a Claude Code root with two sessions. */
function addClaude(home) {
  const root = path.join(home.folder, '.claude');
  const [copy] = Object.entries({ shop: COPY, other: OTHER }).map(([project, id]) => {
    const record = { type: 'user', uuid: id, sessionId: id, cwd: path.join(home.folder, project) };
    const said = { timestamp: '2026-01-01T00:00:00.000Z', message: { role: 'user', content: 'hello' } };
    const transcript = path.join(root, 'projects', `-${project}`, `${id}.jsonl`);
    write(transcript, `${JSON.stringify({ ...record, ...said })}\n`);
    return transcript;
  });
  return { root, copy };
}

/** An OpenClaw home whose conversation `a` ran on Claude Code. */
function linked() {
  const home = new Home({ a: { cliSessionIds: { 'claude-cli': COPY } }, b: {} });
  const { root, copy } = addClaude(home);
  return { home, root, copy, named: { ...home.options, backendRoots: { 'claude-code': root } } };
}

test("a back end's copy stays unless its root is named", async () => {
  const { home, copy } = linked();
  const [kept] = (await deleteSession('openclaw', key('a'), home.options)).results[0].kept;
  assert.deepEqual([kept.why, kept.host, kept.session, fs.existsSync(copy)], ['backend', 'claude-code', COPY, true]);
});

for (const [name, remove] of Object.entries({
  deleteSession: (options) => deleteSession('openclaw', key('a'), options),
  deleteSessions: (options) => deleteSessions('openclaw', [key('a')], options),
  createDeleter: async (options) => (await createDeleter(options).remove(key('a'))).reply,
})) {
  test(`backendRoots takes the copy and no other, in ${name}`, async () => {
    const { home, root, named } = linked();
    assert.equal((await remove(named)).results[0].erased, true);
    assert.deepEqual([home.listed(), Object.keys(readTree(root))], [['b'], ONLY_OTHER]);
  });
}

test('backendRoots that JSON would empty are refused', async () => {
  const { home, root } = linked();
  const before = readTree(home.folder);
  for (const backendRoots of [new Map([['claude-code', root]]), Promise.resolve({ 'claude-code': root })]) {
    const reply = await deleteSession('openclaw', key('a'), { ...home.options, backendRoots });
    assert.equal(reply.reason, 'invalid-request');
  }
  assert.deepEqual(readTree(home.folder), before);
});

test('a sweep with backendRoots takes a copy that had to stay', async (t) => {
  const { home, root, copy, named } = linked();
  const stop = await home.startGateway(t);
  const { pid } = home.owner;
  write(path.join(root, 'sessions', `${pid}.json`), JSON.stringify({ pid, sessionId: COPY }));
  assert.equal((await deleteSession('openclaw', key('a'), named)).ok, true);
  await stop();

  assert.deepEqual([(await sweep('openclaw', home.options)).ok, fs.existsSync(copy)], [true, true]);
  assert.deepEqual([(await sweep('openclaw', named)).ok, fs.existsSync(copy)], [true, false]);
});

test('project selects, and allHosts finds the home', async () => {
  const { root } = addClaude(defaultHome);
  assert.deepEqual((await info()).hosts.map((found) => found.host), ['openclaw']);
  assert.deepEqual((await info({ allHosts: true })).hosts.at(-1), { host: 'claude-code', root });

  const [place, project] = [{ root, tempDir: defaultHome.tempDir }, path.join(defaultHome.folder, 'shop')];
  const { sessions } = await listSessions('claude-code', { ...place, project });
  assert.deepEqual(sessions.map((row) => row.project), [project]);
  assert.equal((await deleteSession('claude-code', sessions[0].session, place)).ok, true);
  assert.deepEqual(Object.keys(readTree(root)), ONLY_OTHER);
});
