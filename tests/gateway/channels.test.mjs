// A home as onboarding leaves it: on Telegram, and with the hook that saves a note at each reset.

import assert from 'node:assert/strict';
import { globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { deleteSession } from 'session-delete';
import { conversation } from './rig/conversations.mjs';
import { Gateway } from './rig/gateway.mjs';
import { release, root, tempDir } from './rig/home.mjs';
import { newMarker } from './rig/model.mjs';
import { placesHolding } from './rig/scan.mjs';
import { DIRECT, GROUP, MockTelegram, OTHER_GROUP } from './rig/telegram.mjs';
import { TIMEOUT_MS, until } from './rig/until.mjs';

const MAIN = 'agent:main:main';
const gateway = new Gateway();
const telegram = new MockTelegram();
const direct = { root, tempDir };
const viaRpc = { ...direct, rpc: gateway.rpc, rpcTimeoutMs: TIMEOUT_MS };
const survivor = newMarker();

const keyOf = (chat) => (chat === DIRECT ? MAIN : `agent:main:telegram:group:${chat.id}`);
const scan = (marker) => gateway.frozen(() => placesHolding(marker));
const notes = () => globSync(join(root, 'workspace/memory/*.md'));

function assertGone(markers) {
  for (const marker of markers) assert.deepEqual(scan(marker), []);
}

/** Resolves to what the model was shown. */
async function say(chat, marker = newMarker()) {
  await telegram.say(chat, marker);
  await gateway.idle();
  return gateway.model.promptAbout(marker);
}

/** Resolves to the markers of the messages and of the file. */
async function chatWithFile(chat) {
  const [text, file] = [newMarker(), newMarker()];
  await say(chat, text);
  await telegram.sendFile(chat, text, `This file has ${file}`);
  await gateway.idle();
  assert.ok(scan(text).some(({ table }) => table === 'plugin_state_entries'));
  assert.ok(scan(file).some(({ path }) => path.includes('/openclaw-staged-')));
  return [text, file];
}

async function remove(key, markers, options) {
  const reply = await deleteSession('openclaw', key, options);
  assert.equal(reply.ok, true, JSON.stringify(reply));
  assert.deepEqual(
    reply.results[0].kept.filter(({ why }) => why !== 'log' && why !== 'in-memory'),
    [],
  );
  assertGone(markers);
  return reply;
}

async function assertStartsAfresh(chat, markers) {
  const prompt = await say(chat);
  for (const marker of markers) assert.ok(!prompt.includes(marker), 'the model was shown the deleted text');
  assertGone(markers);
}

/** A later reset's note shows that the hook is on, and that it has had its time. */
async function assertNoNote() {
  const { key, marker } = conversation(`reset-${newMarker().slice(-8)}`);
  await gateway.chat(key, `Note ${marker}`);
  await gateway.rpc('sessions.reset', { key });
  const note = await until('the hook', () => notes().find((path) => readFileSync(path, 'utf8').includes(marker)));
  assert.deepEqual(notes(), [note]);
  rmSync(note);
}

describe(`on Telegram, beside the gateway of OpenClaw ${release}`, () => {
  before(async () => {
    await telegram.start();
    await gateway.start({
      channels: { telegram: telegram.settings },
      hooks: { internal: { enabled: true, entries: { 'session-memory': { enabled: true } } } },
    });
    await say(OTHER_GROUP, survivor);
  });

  afterEach((t) => {
    gateway.model.release();
    const output = gateway.takeOutput();
    if (!t.passed) t.diagnostic(output);
  });

  after(async () => {
    await gateway.stop();
    telegram.stop();
  });

  test('with rpc, deleting the main chat leaves no note, and the gateway no longer shows its text', async () => {
    const marker = newMarker();
    await gateway.chat(MAIN, `Hello ${marker}`);
    const shown = async () => JSON.stringify(await gateway.rpc('sessions.list', { includeLastMessage: true }));
    await until('its last message to be listed', async () => (await shown()).includes(marker));
    const reply = await remove(MAIN, [marker], viaRpc);
    assert.ok(reply.results[0].removed.some(({ what }) => what === 'memory'));
    await assertNoNote();
    assertGone([marker]);
    assert.ok(!(await shown()).includes(marker));
  });

  for (const chat of [DIRECT, GROUP]) {
    test(`with rpc, a ${chat.type} chat and its file do not come back with the next message`, async () => {
      const markers = await chatWithFile(chat);
      const [answers, prompts] = [telegram.answers, gateway.model.prompts.length];
      await remove(keyOf(chat), markers, viaRpc);
      await assertStartsAfresh(chat, markers);
      assert.equal(telegram.answers, answers + 1, 'the delete wrote to the chat');
      assert.equal(gateway.model.prompts.length, prompts + 1, 'the delete ran the model');
      await assertNoNote();
    });
  }

  test('without rpc, the reply says to restart, and after that neither comes back', async () => {
    const markers = { direct: await chatWithFile(DIRECT), group: await chatWithFile(GROUP) };
    const { warnings } = await remove(MAIN, markers.direct, direct);
    assert.match(warnings[0].message, /Restart it/);
    await remove(keyOf(GROUP), markers.group, direct);
    await gateway.restart();
    await assertStartsAfresh(DIRECT, markers.direct);
    await assertStartsAfresh(GROUP, markers.group);
  });

  test('another group keeps its conversation and its cached messages', async () => {
    assert.ok(scan(survivor).some(({ table }) => table === 'plugin_state_entries'));
    assert.ok((await say(OTHER_GROUP)).includes(survivor));
  });
});
