// Runs the examples of the manual, taken from its pages.
'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { Home, REPOSITORY, key, readTree } = require('./support/home.js');

/** The page's `js` blocks, each with the `text` block that follows it, which is its output. */
function examplesOf(page) {
  const markdown = fs.readFileSync(path.join(REPOSITORY, 'docs', page), 'utf8');
  const blocks = markdown.matchAll(/^```js\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms);
  const examples = [...blocks].map(([, code, output = '']) => ({ code, output }));
  assert.notEqual(examples.length, 0);
  return examples;
}

async function homeOfThePages(t) {
  const home = new Home({ trip: {}, 'subagent:research': { spawnedBy: key('trip') }, taxes: { updatedAt: Date.now() } });
  await home.startGateway(t);
  return home;
}

function run(code, home, variables) {
  const env = { ...process.env, ...home.environment(), ...variables };
  return execFileSync(process.execPath, ['--input-type=module'], { input: code, cwd: REPOSITORY, env, encoding: 'utf8' });
}

for (const [at, { code, output }] of [...examplesOf('../README.md'), ...examplesOf('node.md')].entries()) {
  test(`the README and node.md, example ${at + 1}`, async (t) => {
    const home = await homeOfThePages(t);
    const gateway = 'const gateway = { request: async (method, params) => console.log(method, params.key) };';
    assert.equal(run(`${gateway}\n${code}`, home), output);
    assert.deepEqual([home.holds('trip'), home.holds('taxes')], [false, true]);
  });
}

// As much of ClawX as the guide's lines touch.
const CLAWX = `
  import assert from 'node:assert/strict';
  import { once } from 'node:events';
  import { createServer } from 'node:http';
  import { homedir } from 'node:os';
  import { join } from 'node:path';

  const getOpenClawConfigDir = () => join(homedir(), '.openclaw');
  const gatewayCalls = [];
  const gatewayManager = { rpc: async (method) => gatewayCalls.push(method) };
  const channels = {};
  const ipcMain = { handle: (name, handler) => (channels[name] = handler) };
  const invokeIpc = (name, ...args) => channels[name]({}, ...args);
  const errors = [];
  const toast = { error: (message) => errors.push(message) };
  let state = { sessions: [{ key: '${key('trip')}' }, { key: '${key('none')}' }, { key: '${key('taxes')}' }] };
  const get = () => state;
  const set = (changes) => (state = { ...state, ...changes });
  let _pendingOptimisticUserMessages = new Map(state.sessions.map((row) => [row.key, []]));
`;

const USES = {
  'the renderer, over IPC': `
    await deleteChat('${key('trip')}');
    await deleteChat('not a key');
    assert.deepEqual(state.sessions.map((row) => row.key), ['${key('none')}', '${key('taxes')}']);
    await deleteChat('${key('none')}');
    assert.deepEqual([..._pendingOptimisticUserMessages.keys()], ['${key('taxes')}']);
    assert.equal(errors.length, 1);`,
  'the HTTP route': `
    const server = createServer((req, res) => handleSessionRoutes(req, res, new URL(req.url, 'http://localhost')));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const response = await fetch('http://127.0.0.1:' + server.address().port + '/api/sessions/delete', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: '{"sessionKey": "${key('trip')}"}',
    });
    assert.deepEqual(await response.json(), { success: true });
    server.close().closeAllConnections();`,
  'the service function': `
    const deleted = ['${key('trip')}', '${key('subagent:research')}'];
    assert.deepEqual(await deleteSession('${key('trip')}'), { success: true, deleted });`,
};

for (const [name, use] of Object.entries(USES)) {
  test(`clawx.md, ${name}`, async (t) => {
    const home = await homeOfThePages(t);
    const guide = examplesOf('clawx.md').slice(1).map(({ code }) => code);
    run([CLAWX, ...guide, use, "assert.ok(gatewayCalls.includes('sessions.delete'));"].join('\n'), home);
    assert.deepEqual([home.listed(), home.holds('trip')], [['taxes'], false]);
  });
}

test('clawx.md, the host API of 0.5.4, with a state folder that is not the usual one', async (t) => {
  const [usual, chosen] = [await homeOfThePages(t), await homeOfThePages(t)];
  const before = readTree(usual.root);
  const [{ code: recipe }] = examplesOf('clawx.md');
  const use = `
    const resolveOpenClawStateDir = () => process.env.OPENCLAW_STATE_DIR;
    const getSessionKey = (payload) => payload.id;
    const service = { delete: createDelete(gatewayManager) };
    // Electron copies what crosses between the page and the main process.
    const hostApi = { sessions: { delete: async (id) => structuredClone(await service.delete({ id })) } };

    assert.deepEqual(await hostApi.sessions.delete('${key('trip')}'), { success: true });
    assert.deepEqual(gatewayCalls, ['sessions.delete', 'sessions.delete']);
    const { success, error } = await hostApi.sessions.delete('${key('trip')}');
    assert.deepEqual([success, typeof error], [false, 'string']);`;

  const { HOME, USERPROFILE } = usual.environment();
  run([CLAWX, recipe, use].join('\n'), chosen, { HOME, USERPROFILE, OPENCLAW_STATE_DIR: chosen.root });

  assert.deepEqual([chosen.listed(), chosen.holds('trip')], [['taxes'], false]);
  assert.deepEqual(readTree(usual.root), before);
});
