// `sessdel --gateway` beside a real gateway. The tests run in order.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { Gateway } from './rig/gateway.mjs';
import { home, release, root, tempDir } from './rig/home.mjs';
import { newMarker } from './rig/model.mjs';
import { placesHolding } from './rig/scan.mjs';

const SESSDEL = resolve('target/debug/sessdel');
const TOKEN = 'throwaway-token';

const gateway = new Gateway();
const conversation = (name) => ({ key: `agent:main:${name}`, marker: newMarker() });
const [main, named, old, survivor] = ['main', 'named', 'old', 'survivor'].map(conversation);

/** Not `spawnSync`: the mock model runs in this process. */
function sessdel(args, { token = TOKEN, at = root } = {}) {
  const env = { HOME: home, OPENCLAW_GATEWAY_TOKEN: token };
  const all = [...args, '--gateway', '--yes', '--json', '--root', at, '--temp-dir', tempDir];
  return new Promise((done) => {
    execFile(SESSDEL, all, { env }, (error, stdout, stderr) => done({ code: error?.code ?? 0, stdout, stderr }));
  }).then(({ code, stdout, stderr }) => {
    assert.ok(!`${stdout}${stderr}`.includes(token), 'the token was printed');
    return { code, reply: JSON.parse(stdout), stderr };
  });
}

const scan = (marker) => gateway.frozen(() => placesHolding(marker));

async function assertDeleted({ code, reply, stderr }, { key, marker }) {
  assert.equal(code, 0, stderr);
  assert.doesNotMatch(stderr, /did not drop/);
  const { kept } = reply.results.find(({ session }) => session === key);
  const logs = kept.filter(({ why }) => why === 'log').map(({ path }) => path);
  assert.deepEqual(
    scan(marker).filter(({ path }) => !logs.includes(path)),
    [],
  );
  assert.ok(!(await served()).includes(marker), 'the gateway still serves its text');
}

/** What the gateway tells its clients of all conversations, from its memory. */
async function served() {
  const options = { limit: 1000, includeLastMessage: true, includeDerivedTitles: true };
  return JSON.stringify(await gateway.rpc('sessions.list', options));
}

async function assertUntouched({ code, reply, stderr }, { key, marker }) {
  assert.deepEqual([code, reply.reason], [1, 'no-gateway'], stderr);
  assert.ok((await gateway.history(key)).includes(marker));
}

describe(`sessdel --gateway and the gateway of OpenClaw ${release}`, () => {
  before(async () => {
    await gateway.start();
    for (const { key, marker } of [main, named, old]) await gateway.chat(key, `Hello ${marker}`);
  });

  afterEach((t) => {
    const output = gateway.takeOutput();
    if (!t.passed) t.diagnostic(output);
  });

  after(() => gateway.stop());

  test('with a wrong token it deletes nothing', async () => {
    const run = await sessdel(['delete', named.key], { token: 'not-the-right-one' });
    await assertUntouched(run, named);
    assert.match(run.stderr, /unauthorized/);
  });

  test('a copy of the home does not reach it', async (t) => {
    const copy = join(home, 'copy');
    t.after(() => rmSync(copy, { recursive: true }));
    gateway.frozen(() => cpSync(root, copy, { recursive: true }));
    await assertUntouched(await sessdel(['delete', named.key], { at: copy }), named);
  });

  test('a deleted conversation is no longer served, with no restart', async () => {
    assert.ok((await served()).includes(named.marker));
    await assertDeleted(await sessdel(['delete', named.key, '--require-erased']), named);
    assert.ok(!(await gateway.keys()).includes(named.key));
  });

  test('so it is with a prune', async () => {
    assert.ok((await served()).includes(old.marker));
    await assertDeleted(await sessdel(['prune', '--older-than', '1ms', '--kind', 'chat']), old);
    assert.ok(!(await gateway.keys()).includes(old.key));
  });

  test('the main chat starts afresh, and another chat goes on', async () => {
    await gateway.chat(survivor.key, `Hello ${survivor.marker}`);
    await assertDeleted(await sessdel(['delete', main.key]), main);
    for (const [{ key, marker: earlier }, remembers] of [
      [main, false],
      [survivor, true],
    ]) {
      const marker = newMarker();
      await gateway.chat(key, `And now ${marker}`);
      assert.equal(gateway.model.promptAbout(marker).includes(earlier), remembers);
    }
  });
});
