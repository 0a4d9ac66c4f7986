// The test that Codex and Claude Code pass: of three conversations, one is open, one is deleted and one has a key redacted.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { deleteSession, listSessions } from 'session-delete';
import { newKey } from '../gateway/rig/model.mjs';
import { assertRedacts } from '../gateway/rig/redaction.mjs';
import { until } from '../gateway/rig/until.mjs';
import { assertCannotResume, assertContinues, assertContinuesWithout, assertNowhere, assertRefused } from './rig/judge.mjs';
import { filesHolding, placesHolding } from './rig/scan.mjs';

/**
 * @param {object} expected
 * @param {RegExp} expected.howToClose in the refusal of an open conversation
 * @param {RegExp} [expected.keepsIds] as for `assertNowhere`
 * @param {RegExp[]} expected.keyIn places that the program must have put a typed key in
 */
export function testThreeConversations(host, { howToClose, keepsIds, keyIn }) {
  const key = newKey();
  let survivor, doomed, subagentMarkers, open, refusalInTerminal;
  const historyLines = () => readFileSync(host.history, 'utf8').split('\n');

  before(async () => {
    await host.start();
    survivor = await host.type(undefined, key);
    doomed = await host.type(async (chat) => {
      await host.flushLog?.(chat);
      refusalInTerminal = await assertRefused(host, chat, 'active');
    });
    await host.stopDaemon?.();
    subagentMarkers = await host.work(doomed);
    open = await host.open();
  });

  after(async () => {
    host.stop();
    await open?.close();
  });

  test('the three are listed, and only the open one as active', async () => {
    const { sessions } = await listSessions(host.name, host.location);
    const chats = sessions.filter(({ kind }) => kind !== 'subagent');
    const activeById = Object.fromEntries(chats.map(({ session, active }) => [session, active]));
    assert.deepEqual(activeById, { [survivor.id]: false, [doomed.id]: false, [open.id]: true });
  });

  test('the refusal of one that was open in a terminal said how to close it', () => assert.match(refusalInTerminal, howToClose));

  test('the open one is refused, with its process and how to close it', async () => {
    const message = await assertRefused(host, open, 'active');
    assert.match(message, new RegExp(`(pid|process) ${open.pid}\\b`));
    assert.match(message, howToClose);
  });

  test('the deleted one is nowhere, and the history and the settings are otherwise as they were', async () => {
    const [history, settings] = [historyLines(), readFileSync(host.settings)];
    assert.ok(filesHolding(doomed.marker).includes(host.history));
    for (const marker of subagentMarkers) assert.notDeepEqual(filesHolding(marker), []);

    const reply = await deleteSession(host.name, doomed.id, host.location);

    assertNowhere(doomed, keepsIds);
    assert.deepEqual(subagentMarkers.flatMap(filesHolding), []);
    assert.deepEqual(historyLines(), history.filter((line) => !line.includes(doomed.id)));
    assert.deepEqual(readFileSync(host.settings), settings);
    assert.ok(reply.results[0].erased, JSON.stringify(reply));
  });

  test('the deleted one cannot be resumed', async () => assert.match(await assertCannotResume(host, doomed), host.unknownId));

  test('a key that was typed in the third is redacted', () => assertRedacts(host, key, { scan: placesHolding, writtenTo: keyIn }));

  test('the third resumes with its history, and without the key', () => assertContinuesWithout(key, host, survivor));

  test('a key in the open one stays, and is listed', async () => {
    const another = newKey();
    await open.say(another);
    await until('its transcript', () => filesHolding(another).some((path) => path.includes(open.id)));
    const { kept } = await assertRedacts(host, another, { scan: placesHolding, writtenTo: [], mayKeep: ['active'] });
    assert.ok(kept.some(({ session, what }) => session === open.id && what === 'transcript'), JSON.stringify(kept));
  });

  test('the open one goes on with its history', () => assertContinues(host, open, open.say));

  test('once closed it can be deleted, and the first has not come back', async () => {
    await open.close();
    const reply = await deleteSession(host.name, open.id, host.location);
    assert.ok(reply.ok, reply.message);
    assertNowhere(open, keepsIds);
    assert.deepEqual([doomed.marker, ...subagentMarkers].flatMap(filesHolding), []);
  });
}
